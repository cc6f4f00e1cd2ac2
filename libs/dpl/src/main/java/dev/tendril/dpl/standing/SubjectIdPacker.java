package dev.tendril.dpl.standing;

/** Packs an id of up to 16 ASCII characters into two longs, for comparing without a string. */
final class SubjectIdPacker {
  /** The result of {@link #start} for an id that cannot be packed. */
  static final long TOO_LONG = -1;

  private static final int HALF = 8;

  private SubjectIdPacker() {}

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
