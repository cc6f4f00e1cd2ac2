package dev.tendril.dpl.standing;

import dev.tendril.model.events.LifelogChange;
import java.util.ArrayList;
import java.util.List;

/**
 * Loads into the CPU cache the memory that the next readings will need, and changes nothing. With
 * many subjects, an update mostly waits on cache misses. Each short loop here takes the same step
 * for many readings, so that their misses overlap.
 */
final class MemoryPrefetcher {
  /** Few enough that what is fetched stays in the cache until it is used. */
  static final int READINGS = 128;

  /** The most entries fetched from one list; more would evict each other from the cache. */
  static final int DEEPEST = 8;

  private final SubjectHashTable table;
  private final int[] hashes = new int[READINGS];
  private final List<WatchedSubject> subjects = new ArrayList<>();
  private final List<SubjectMatchState[]> owned = new ArrayList<>();
  private final List<SubjectMatchState> matches = new ArrayList<>();

  /** Written so that the JIT compiler cannot remove the reads as dead code. */
  @SuppressWarnings("unused")
  private long fetched;

  MemoryPrefetcher(SubjectHashTable table) {
    this.table = table;
  }

  /** Takes at most {@link #READINGS} changes. */
  void fetch(List<LifelogChange> changes, JoinIndex joinIndex) {
    int count = 0;
    for (LifelogChange change : changes) {
      if (change instanceof LifelogChange.Added reading) {
        hashes[count++] = reading.subject().hashCode();
      }
    }
    if (count > 1) {
      table.prefetch(hashes, count, subjects);
      fetched = fetchLongNames() + joinIndex.fetchSearches(subjects) + fetchMatches(joinIndex);
      subjects.clear();
    }
  }

  private long fetchLongNames() {
    long sum = 0;
    for (WatchedSubject subject : subjects) {
      sum += subject.nameStart == SubjectIdPacker.TOO_LONG ? subject.name.length() : 0;
    }
    return sum;
  }

  /** Fetches the subjects' current matches, since those are the likeliest to be tested again. */
  private long fetchMatches(JoinIndex joinIndex) {
    long sum = 0;
    for (WatchedSubject subject : subjects) {
      if (subject.matches != null) {
        owned.add(subject.matches);
      }
    }
    for (int i = 0; i < owned.size(); i++) {
      sum += owned.get(i).length;
    }
    for (SubjectMatchState[] own : owned) {
      for (int i = 0; i < Math.min(own.length, DEEPEST) && own[i] != null; i++) {
        matches.add(own[i]);
      }
    }
    owned.clear();
    for (int i = 0; i < matches.size(); i++) {
      sum += matches.get(i).round;
    }
    for (int i = 0; i < matches.size(); i++) {
      SubjectMatchState match = matches.get(i);
      sum += match.first.touch() + match.second.touch() + match.binding.round;
    }
    for (SubjectMatchState match : matches) {
      WatchedSubject self = match.binding.self;
      sum +=
          joinIndex.touch(match.first)
              + joinIndex.touch(match.second)
              + (self == null || self.bindings == null ? 0 : self.bindings.size());
    }
    matches.clear();
    return sum;
  }
}
