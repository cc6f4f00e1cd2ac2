package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.TimerQueue.Timer;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Subjects that match for one Self and set of parameters, or recently did. Each subscription has
 * its own {@link RowStateMachine}, as they start at different times and get different notices.
 */
final class SubjectMatchState {
  /** Up to this many, scanning a subject's matches touches less memory than a map lookup. */
  private static final int FEW = 8;

  final BoundQuery binding;
  final SubjectTuple tuple;

  /** The tuple's subjects, copied here to save a pointer dereference. */
  final WatchedSubject first;

  final WatchedSubject second;
  final WatchedSubject third;
  final List<SubjectId> subjects;
  final Map<LiveSubscription, RowStateMachine> rows = new HashMap<>(2);
  final Timer<SubjectMatchState> timer = new Timer<>(this);

  /** Due by the row's time. Only a query with EXISTS or groups has it. */
  final @Nullable Timer<SubjectMatchState> replayTimer;

  /** The last evaluation pass in which this tuple was updated. */
  long round;

  /** A bit for each side (relation in FROM) whose subject was stale when last checked. */
  int staleSides;

  /** A bit for each side whose readings an agent holds back, leaving the match undecided. */
  byte doubtedSides;

  /**
   * Whether a row needs updating after every test, even one that finds the tuple still matching.
   */
  boolean unusual;

  private int placeInFirst;
  private int placeInSecond;
  private int placeInThird;

  SubjectMatchState(BoundQuery binding, SubjectTuple tuple, SubjectValueLayout layout) {
    this.binding = binding;
    this.tuple = tuple;
    first = tuple.first();
    second = tuple.second();
    third = tuple.third();
    subjects = layout.idsOf(tuple);
    replayTimer = layout.folds ? new Timer<>(this) : null;
  }

  /** The match of these subjects for this binding (subscriber and parameters), if any. */
  static @Nullable SubjectMatchState find(
      BoundQuery binding, SubjectTuple tuple, WatchedSubject moved) {
    SubjectMatchState[] few = moved.matches;
    if (few == null) {
      return null;
    }
    if (moved.matchCount > FEW) {
      return binding.matches.get(tuple);
    }
    for (int i = 0; i < moved.matchCount; i++) {
      if (few[i].binding == binding
          && few[i].first == tuple.first()
          && few[i].second == tuple.second()
          && few[i].third == tuple.third()) {
        return few[i];
      }
    }
    return null;
  }

  /**
   * Whether agents, rather than the hub, notify the subscriber of this row. They cannot if one of
   * its subjects reports directly to the hub or through another site.
   */
  boolean inTheField(LiveSubscription watch) {
    SubjectRelayState one = first.custody;
    SubjectRelayState other = second.custody;
    return one != null
        && other != null
        && one.evaluated() != null
        && other.evaluated() != null
        && Objects.equals(one.site(), other.site())
        && tuple.newest().evaluatedFor(watch);
  }

  void attach() {
    binding.matches.put(tuple, this);
    placeInFirst = append(first);
    if (second != first) {
      placeInSecond = append(second);
    }
    if (third != first && third != second) {
      placeInThird = append(third);
    }
  }

  void detach() {
    binding.matches.remove(tuple);
    vacate(first, placeInFirst);
    if (second != first) {
      vacate(second, placeInSecond);
    }
    if (third != first && third != second) {
      vacate(third, placeInThird);
    }
  }

  private int append(WatchedSubject subject) {
    if (subject.matches == null) {
      subject.matches = new SubjectMatchState[2];
    } else if (subject.matchCount == subject.matches.length) {
      subject.matches = Arrays.copyOf(subject.matches, subject.matchCount * 2);
    }
    subject.matches[subject.matchCount] = this;
    return subject.matchCount++;
  }

  /** Removes an entry from the subject's array by moving the last entry into its place. */
  private static void vacate(WatchedSubject subject, int place) {
    SubjectMatchState[] matches = Objects.requireNonNull(subject.matches);
    SubjectMatchState last = matches[--subject.matchCount];
    matches[place] = last;
    if (last.first == subject) {
      last.placeInFirst = place;
    } else if (last.second == subject) {
      last.placeInSecond = place;
    } else {
      last.placeInThird = place;
    }
    Arrays.fill(matches, subject.matchCount, subject.matchCount + 1, null);
    subject.matches = subject.matchCount == 0 ? null : matches;
  }
}
