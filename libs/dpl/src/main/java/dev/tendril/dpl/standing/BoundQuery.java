package dev.tendril.dpl.standing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A subscriber's own subject (Self) and parameter values. Equal ones share their row tests. */
final class BoundQuery {
  final @Nullable WatchedSubject self;
  final @Nullable Object[] arguments;
  final TimingClauses timing;
  final List<LiveSubscription> watches = new ArrayList<>(1);
  final Map<SubjectTuple, SubjectMatchState> matches = new HashMap<>(4);

  /** How many rows were tested with these values in the evaluation pass {@link #round}. */
  int tests;

  long round;

  BoundQuery(@Nullable WatchedSubject self, @Nullable Object[] arguments, TimingClauses timing) {
    this.self = self;
    this.arguments = arguments;
    this.timing = timing;
  }
}
