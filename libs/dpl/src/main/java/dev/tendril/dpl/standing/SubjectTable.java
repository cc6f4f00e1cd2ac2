package dev.tendril.dpl.standing;

import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Change;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Subjects by id. Once they outgrow the processor's cache, an update spends most of its time
 * waiting for memory, one pointer after another. So the table chains the subjects themselves, with
 * no entry objects, and can fetch those of the coming changes side by side.
 */
final class SubjectTable {
  /** Few enough that what is fetched stays in the nearest cache until it is used. */
  static final int LOOK_AHEAD = 32;

  private @Nullable Subject[] buckets = new Subject[16];
  private int size;
  private final int[] comingBuckets = new int[LOOK_AHEAD];
  private final @Nullable Subject[] coming = new Subject[LOOK_AHEAD];

  /** Written so that the compiler cannot drop the reads that lead to it. */
  @SuppressWarnings("unused")
  private long fetched;

  @Nullable Subject get(SubjectId id) {
    int hash = id.hashCode();
    Subject subject = buckets[bucket(hash)];
    while (subject != null && !(subject.hash == hash && subject.id.equals(id))) {
      subject = subject.nextInTable;
    }
    return subject;
  }

  void add(Subject subject) {
    if (++size > buckets.length / 4) {
      List<Subject> all = all();
      buckets = new Subject[buckets.length * 2];
      all.forEach(this::link);
    }
    link(subject);
  }

  void remove(Subject subject) {
    int bucket = bucket(subject.hash);
    Subject before = null;
    for (Subject each = buckets[bucket]; each != null; before = each, each = each.nextInTable) {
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

  List<Subject> all() {
    List<Subject> all = new ArrayList<>(size);
    for (Subject first : buckets) {
      for (Subject each = first; each != null; each = each.nextInTable) {
        all.add(each);
      }
    }
    return all;
  }

  /** Reads what the next changes will need. Each loop is short, so its cache misses overlap. */
  void lookAhead(List<Change> changes, int from) {
    int count = 0;
    for (int i = from; i < Math.min(from + LOOK_AHEAD, changes.size()); i++) {
      if (changes.get(i) instanceof Change.Added reading) {
        comingBuckets[count++] = bucket(reading.subject().hashCode());
      }
    }
    int found = 0;
    for (int i = 0; i < count; i++) {
      coming[found] = buckets[comingBuckets[i]];
      found += coming[found] == null ? 0 : 1;
    }
    long sum = 0;
    for (int depth = 0; depth < Subject.DEPTHS; depth++) {
      for (int i = 0; i < found; i++) {
        Subject subject = coming[i];
        sum += subject == null ? 0 : subject.touch(depth);
      }
    }
    fetched = sum;
  }

  private void link(Subject subject) {
    int bucket = bucket(subject.hash);
    subject.nextInTable = buckets[bucket];
    buckets[bucket] = subject;
  }

  private int bucket(int hash) {
    return hash * 0x9E3779B9 >>> Integer.numberOfLeadingZeros(buckets.length - 1);
  }
}
