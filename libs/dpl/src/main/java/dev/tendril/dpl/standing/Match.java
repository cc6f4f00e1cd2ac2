package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.Timers.Timer;
import dev.tendril.model.SubjectId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Subjects that match under one binding, or did so lately. Each subscription has its own {@link
 * Row} here, because they began at different times and have heard different things.
 */
final class Match {
  /** Up to so many, looking through a subject's own matches touches less memory than a map. */
  private static final int FEW = 8;

  final Binding binding;
  final Pair pair;

  /** The pair again, one pointer nearer. */
  final Subject first;

  final Subject second;
  final List<SubjectId> subjects;
  final Map<Watch, Row> rows = new HashMap<>(2);
  final Timer<Match> timer = new Timer<>(this);

  /** The last round of tests in which it held. */
  long round;

  /** A bit for each side that was stale at its last step. */
  int staleSides;

  /** A bit for each side whose held-back readings it waits for. */
  byte doubtedSides;

  /** Whether it may have something to say though it goes on matching: see {@link Row#unusual}. */
  boolean unusual;

  private int placeInFirst;
  private int placeInSecond;

  Match(Binding binding, Pair pair, int sides) {
    this.binding = binding;
    this.pair = pair;
    first = pair.first();
    second = pair.second();
    subjects = sides == 1 ? List.of(pair.first().id) : List.of(pair.first().id, pair.second().id);
  }

  /** The match of these subjects under this binding, if there is one. */
  static @Nullable Match find(Binding binding, Subject first, Subject second, Subject moved) {
    Match[] few = moved.matches;
    if (few == null) {
      return null;
    }
    if (moved.matchCount > FEW) {
      return binding.matches.get(new Pair(first, second));
    }
    for (int i = 0; i < moved.matchCount; i++) {
      if (few[i].binding == binding && few[i].first == first && few[i].second == second) {
        return few[i];
      }
    }
    return null;
  }

  /**
   * Whether agents speak for this row to the subscriber. They cannot where one of its subjects
   * reports straight to the hub, or to another site.
   */
  boolean inTheField(Watch watch) {
    return pair.first().relayedWith(pair.second()) && pair.newest().evaluatedFor(watch);
  }

  void attach() {
    binding.matches.put(pair, this);
    placeInFirst = append(pair.first());
    if (pair.second() != pair.first()) {
      placeInSecond = append(pair.second());
    }
  }

  void detach() {
    binding.matches.remove(pair);
    vacate(pair.first(), placeInFirst);
    if (pair.second() != pair.first()) {
      vacate(pair.second(), placeInSecond);
    }
  }

  private int append(Subject subject) {
    if (subject.matches == null) {
      subject.matches = new Match[2];
    } else if (subject.matchCount == subject.matches.length) {
      subject.matches = Arrays.copyOf(subject.matches, subject.matchCount * 2);
    }
    subject.matches[subject.matchCount] = this;
    return subject.matchCount++;
  }

  /** The subject's last match takes the place. */
  private static void vacate(Subject subject, int place) {
    Match[] matches = Objects.requireNonNull(subject.matches);
    Match last = matches[--subject.matchCount];
    matches[place] = last;
    if (last.pair.first() == subject) {
      last.placeInFirst = place;
    } else {
      last.placeInSecond = place;
    }
    Arrays.fill(matches, subject.matchCount, subject.matchCount + 1, null);
    subject.matches = subject.matchCount == 0 ? null : matches;
  }
}
