package dev.tendril.dpl.standing;

/** An id of up to 16 ASCII characters as two numbers, which no other id has. */
final class ShortNames {
  /** The start of every id that does not fit. */
  static final long TOO_LONG = -1;

  private static final int HALF = 8;

  private ShortNames() {}

  static long start(String name) {
    return name.length() > 2 * HALF || end(name) == TOO_LONG ? TOO_LONG : pack(name, 0);
  }

  static long end(String name) {
    return pack(name, HALF);
  }

  private static long pack(String name, int from) {
    long packed = 0;
    for (int i = from; i < Math.min(name.length(), from + HALF); i++) {
      char letter = name.charAt(i);
      if (letter == 0 || letter > 127) {
        return TOO_LONG;
      }
      packed = (packed << Byte.SIZE) | letter;
    }
    return packed;
  }
}
