package dev.tendril.dpl.standing;

/** The subjects of a row. With one relation, the two are the same. */
record Pair(Subject first, Subject second) {
  Subject on(int side) {
    return side == 0 ? first : second;
  }

  /** The subject that gives the row its time; on a tie, the one heard last. */
  static Subject newest(Subject first, Subject second) {
    if (first.time != second.time) {
      return first.time > second.time ? first : second;
    }
    return first.anchor >= second.anchor ? first : second;
  }

  Subject newest() {
    return newest(first, second);
  }
}
