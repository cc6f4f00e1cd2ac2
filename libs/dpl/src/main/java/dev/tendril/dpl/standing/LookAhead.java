package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.Grid.Spot;
import dev.tendril.model.events.Change;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads the memory that the next readings will need, and changes nothing. Once the subjects outgrow
 * the processor's cache, an update mostly waits for one pointer after another. Here each short loop
 * takes the same step for many readings, so that the processor waits for all of them at once.
 */
final class LookAhead {
  /** Few enough that what is fetched stays in the cache until it is used. */
  static final int READINGS = 128;

  /** A crowd is not worth fetching whole: it would push itself out again. */
  private static final int DEEPEST = 4;

  private final SubjectTable table;
  private final int[] hashes = new int[READINGS];
  private final List<Subject> subjects = new ArrayList<>();
  private final List<Match> matches = new ArrayList<>();
  private final Grid.Probes<Subject> probes = new Grid.Probes<>(READINGS);

  /** Written so that the compiler cannot drop the reads that lead to it. */
  @SuppressWarnings("unused")
  private long fetched;

  LookAhead(SubjectTable table) {
    this.table = table;
  }

  void fetch(List<Change> changes, int from) {
    int count = 0;
    for (int i = from; i < Math.min(from + READINGS, changes.size()); i++) {
      if (changes.get(i) instanceof Change.Added reading) {
        hashes[count++] = reading.subject().hashCode();
      }
    }
    if (count > 1) {
      table.likely(hashes, count, subjects);
      fetched = fetchSubjects() + fetchNeighbours() + fetchMatches();
      subjects.clear();
    }
  }

  private long fetchSubjects() {
    long sum = 0;
    for (Subject subject : subjects) {
      Spot<Subject> spot = subject.disc == null ? subject.dot : subject.disc;
      sum += subject.name.hashCode() + (spot == null ? 0 : spot.touch());
    }
    for (Subject subject : subjects) {
      sum += subject.name.length();
    }
    return sum;
  }

  /**
   * Around where each dot was, which is most likely where it will be. For discs, whose searches
   * find little in the usual case of few cranes among many workers, this cost more than it saved.
   */
  private long fetchNeighbours() {
    for (Subject subject : subjects) {
      if (subject.dot != null) {
        probes.addAround(subject.dot);
      }
    }
    return probes.fetch(DEEPEST);
  }

  /** Those that a subject matched last time are the ones that it will be tested with. */
  private long fetchMatches() {
    for (Subject subject : subjects) {
      for (int i = 0; subject.matches != null && i < Math.min(subject.matchCount, DEEPEST); i++) {
        matches.add(subject.matches[i]);
      }
    }
    subjects.clear();
    long sum = 0;
    for (Match match : matches) {
      subjects.add(match.pair.first());
      subjects.add(match.pair.second());
      sum += match.binding.arguments.length;
    }
    matches.clear();
    for (Subject subject : subjects) {
      sum += subject.touch() + (subject.bindings == null ? 0 : subject.bindings.size());
    }
    for (Subject subject : subjects) {
      sum += subject.bindings == null ? 0 : subject.bindings.get(0).arguments.length;
    }
    return sum;
  }
}
