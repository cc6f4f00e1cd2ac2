package dev.tendril.embedded;

/** Something could not start. The message is one line, written for the person who runs the hub. */
public final class StartFailure extends RuntimeException {
  public StartFailure(String message) {
    super(message);
  }

  public StartFailure(String message, Throwable cause) {
    super(message, cause);
  }
}
