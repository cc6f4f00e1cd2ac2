package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.Timers.Timer;
import dev.tendril.model.SubjectId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/**
 * Subjects that match under one binding, or did so lately. Each subscription has its own {@link
 * Row} here, because they began at different times and have heard different things.
 */
final class Match {
  final Binding binding;
  final Pair pair;
  final List<SubjectId> subjects;
  final Map<Watch, Row> rows = new HashMap<>(2);
  final Timer<Match> timer = new Timer<>(this);

  /** The last round of tests in which it held. */
  long round;

  /** A bit for each side that was stale at its last step. */
  int staleSides;

  Match(Binding binding, Pair pair, int sides) {
    this.binding = binding;
    this.pair = pair;
    subjects = sides == 1 ? List.of(pair.first().id) : List.of(pair.first().id, pair.second().id);
  }

  void attach() {
    binding.matches.put(pair, this);
    for (int side = 0; side < subjects.size(); side++) {
      Subject subject = pair.on(side);
      if (subject.matches == null) {
        subject.matches = new HashSet<>(4);
      }
      subject.matches.add(this);
    }
  }

  void detach() {
    binding.matches.remove(pair);
    for (int side = 0; side < subjects.size(); side++) {
      Subject subject = pair.on(side);
      if (subject.matches != null && subject.matches.remove(this) && subject.matches.isEmpty()) {
        subject.matches = null;
      }
    }
  }
}
