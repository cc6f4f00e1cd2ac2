package dev.tendril.dpl.standing;

/** The subjects of a result row. In a query with one relation, both are the same subject. */
record SubjectPair(WatchedSubject first, WatchedSubject second) {
  /** The pair with {@code subject} on the given side, and {@code other} on the opposite one. */
  static SubjectPair of(int side, WatchedSubject subject, WatchedSubject other) {
    return side == 0 ? new SubjectPair(subject, other) : new SubjectPair(other, subject);
  }

  WatchedSubject on(int side) {
    return side == 0 ? first : second;
  }

  /** The subject with the newer reading; on a tie, the one whose reading arrived last. */
  static WatchedSubject newest(WatchedSubject first, WatchedSubject second) {
    if (first.time != second.time) {
      return first.time > second.time ? first : second;
    }
    return first.received >= second.received ? first : second;
  }

  WatchedSubject newest() {
    return newest(first, second);
  }
}
