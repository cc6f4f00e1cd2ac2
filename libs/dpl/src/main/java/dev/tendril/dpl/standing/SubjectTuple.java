package dev.tendril.dpl.standing;

/** The subjects of a result row. With fewer than three relations, the last subject is repeated. */
record SubjectTuple(WatchedSubject first, WatchedSubject second, WatchedSubject third) {
  SubjectTuple(WatchedSubject first, WatchedSubject second) {
    this(first, second, second);
  }

  /** The pair with {@code subject} on the given side, and {@code other} on the opposite one. */
  static SubjectTuple of(int side, WatchedSubject subject, WatchedSubject other) {
    return side == 0 ? new SubjectTuple(subject, other) : new SubjectTuple(other, subject);
  }

  SubjectTuple with(WatchedSubject joined) {
    return new SubjectTuple(first, second, joined);
  }

  WatchedSubject on(int side) {
    return side == 0 ? first : side == 1 ? second : third;
  }

  /** The subject with the newer reading; on a tie, the one whose reading arrived last. */
  static WatchedSubject newest(WatchedSubject first, WatchedSubject second) {
    if (first.time != second.time) {
      return first.time > second.time ? first : second;
    }
    return first.received >= second.received ? first : second;
  }

  WatchedSubject newest() {
    return newest(newest(first, second), third);
  }
}
