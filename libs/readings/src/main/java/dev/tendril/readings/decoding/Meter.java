package dev.tendril.readings.decoding;

/** Hears how much of a body is read, and may throw to stop an upload for which there is no room. */
@FunctionalInterface
public interface Meter {
  /** This many more characters have been read. */
  void accept(int characters);

  /** The decoder holds this many characters at once. */
  default void holding(long characters) {}
}
