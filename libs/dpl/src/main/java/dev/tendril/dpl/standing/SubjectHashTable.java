package dev.tendril.dpl.standing;

import dev.tendril.model.SubjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A hash table of subjects by id. Subjects link to each other, which saves an entry object. */
final class SubjectHashTable {
  private @Nullable WatchedSubject[] buckets = new WatchedSubject[16];
  private int size;
  private int lastFound;

  @SuppressWarnings("unused")
  private long fetched;

  @Nullable WatchedSubject get(SubjectId id) {
    int hash = id.hashCode();
    WatchedSubject subject = buckets[bucket(hash)];
    while (subject != null
        && !(subject.hash == hash
            && subject.isNamed(id.id())
            && subject.traits.type().equalsIgnoreCase(id.type()))) {
      subject = subject.nextInTable;
    }
    return subject;
  }

  void add(WatchedSubject subject) {
    if (++size > buckets.length / 4) {
      List<WatchedSubject> all = all();
      buckets = new WatchedSubject[buckets.length * 2];
      all.forEach(this::link);
    }
    link(subject);
  }

  void remove(WatchedSubject subject) {
    int bucket = bucket(subject.hash);
    WatchedSubject before = null;
    for (WatchedSubject each = buckets[bucket];
        each != null;
        before = each, each = each.nextInTable) {
      if (each == subject) {
        if (before == null) {
          buckets[bucket] = subject.nextInTable;
        } else {
          before.nextInTable = subject.nextInTable;
        }
        size--;
      }
    }
  }

  int size() {
    return size;
  }

  /**
   * Searches on from the last find, so that many searches together visit each subject about once.
   */
  @Nullable WatchedSubject findAny(Predicate<WatchedSubject> wanted) {
    for (int i = 0; i < buckets.length; i++) {
      int bucket = (lastFound + i) & (buckets.length - 1);
      for (WatchedSubject each = buckets[bucket]; each != null; each = each.nextInTable) {
        if (wanted.test(each)) {
          lastFound = bucket;
          return each;
        }
      }
    }
    return null;
  }

  List<WatchedSubject> all() {
    List<WatchedSubject> all = new ArrayList<>(size);
    for (WatchedSubject first : buckets) {
      for (WatchedSubject each = first; each != null; each = each.nextInTable) {
        all.add(each);
      }
    }
    return all;
  }

  /** Finds the subjects with these hashes, in short passes so that cache misses overlap. */
  void prefetch(int[] hashes, int count, List<WatchedSubject> found) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += buckets[bucket(hashes[i])] == null ? 0 : 1;
    }
    for (int i = 0; i < count; i++) {
      WatchedSubject first = buckets[bucket(hashes[i])];
      sum += first == null ? 0 : first.touch();
    }
    int further = 0;
    for (int i = 0; i < count; i++) {
      WatchedSubject first = buckets[bucket(hashes[i])];
      if (first != null && first.hash == hashes[i]) {
        found.add(first);
      } else {
        hashes[further++] = hashes[i];
      }
    }
    for (int i = 0; i < further; i++) {
      WatchedSubject first = buckets[bucket(hashes[i])];
      sum += first == null || first.nextInTable == null ? 0 : first.nextInTable.touch();
    }
    fetched = sum;
    for (int i = 0; i < further; i++) {
      WatchedSubject subject = buckets[bucket(hashes[i])];
      while (subject != null && subject.hash != hashes[i]) {
        subject = subject.nextInTable;
      }
      if (subject != null) {
        found.add(subject);
      }
    }
  }

  private void link(WatchedSubject subject) {
    int bucket = bucket(subject.hash);
    subject.nextInTable = buckets[bucket];
    buckets[bucket] = subject;
  }

  private int bucket(int hash) {
    return (hash * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(buckets.length - 1);
  }
}
