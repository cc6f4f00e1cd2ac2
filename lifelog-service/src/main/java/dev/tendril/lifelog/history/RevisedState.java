package dev.tendril.lifelog.history;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.state.StoredSubject;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectState;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a subject's current state after some of its readings were revised. It keeps the values
 * that the revisions cannot have changed. For the others, it must be offered the stored readings.
 */
final class RevisedState {
  /** The newest reading known to have an item, with only that item's value. */
  private record Newest(Instant time, long arrival, Instant received, ItemValues value) {}

  private static final Comparator<Newest> AGE =
      Comparator.comparing(Newest::time).thenComparingLong(Newest::arrival);

  /** Stands for an item that every reading has. No real item has an empty name. */
  private static final String ANY = "";

  /** The arrival of a value from the old state, which does not record it. */
  private static final long UNKNOWN = Long.MAX_VALUE;

  private final StoredSubject subject;
  private final Map<String, Newest> newest = new LinkedHashMap<>();
  private final Set<String> sought = new HashSet<>();
  private Instant oldestLost = Instant.MAX;
  private long bytes;

  RevisedState(StoredSubject subject, List<ReadingRevision> revisions) {
    this.subject = subject;
    SubjectState old = subject.state();
    if (old != null) {
      for (String item : itemsOf(old.values())) {
        put(item, new Newest(old.timeOf(item), UNKNOWN, old.received(), only(item, old.values())));
      }
    }
    for (ReadingRevision revision : revisions) {
      if (!revision.after().erased()) {
        itemsOf(revision.after().values()).forEach(item -> offer(item, revision.after()));
      }
    }
    revisions.stream()
        .flatMap(revision -> Stream.of(revision.before(), revision.after()))
        .filter(reading -> !reading.erased())
        .forEach(this::dropValuesFrom);
  }

  StoredSubject subject() {
    return subject;
  }

  boolean settled() {
    return sought.isEmpty();
  }

  /** Whether the subject's newest reading is sought, whatever items it has. */
  boolean seeksAnyReading() {
    return sought.contains(ANY);
  }

  Stream<String> soughtItems() {
    return sought.stream().filter(item -> !item.equals(ANY));
  }

  /** The time of the oldest value that was dropped, near which its replacement is likely to be. */
  Instant oldestLost() {
    return oldestLost;
  }

  void offer(LoggedReading reading) {
    for (String item : sought) {
      if (item.equals(ANY) || reading.values().map().containsKey(item)) {
        offer(item, reading);
      }
    }
  }

  /** Notes that all readings from this time on have been offered; all of them, if it is null. */
  void offeredFrom(@Nullable Instant time) {
    if (time == null || EpochMicros.of(time) <= subject.earliest()) {
      sought.clear();
    } else {
      newest.forEach(
          (item, held) -> {
            if (!held.time().isBefore(time)) {
              sought.remove(item);
            }
          });
    }
  }

  /** Null if the subject has no reading left. */
  @Nullable SubjectState state() {
    Newest last = newest.get(ANY);
    if (last == null) {
      return null;
    }
    shrinkTo(SubjectState.LARGEST);
    Map<String, Object> values = new LinkedHashMap<>();
    Map<String, Instant> older = new HashMap<>();
    newest.forEach(
        (item, held) -> {
          values.putAll(held.value().map());
          if (values.containsKey(item) && held.time().isBefore(last.time())) {
            older.put(item, held.time());
          }
        });
    return new SubjectState(
        subject.id(),
        last.time(),
        last.received(),
        new ItemValues(values),
        older,
        subject.outOfServiceSince());
  }

  /** Drops the old state's values that this reading may have given, or may now tie with. */
  private void dropValuesFrom(LoggedReading reading) {
    Instant time = SubjectState.effective(reading.time(), reading.received());
    for (String item : itemsOf(reading.values())) {
      Newest held = newest.get(item);
      if (held != null && held.arrival() == UNKNOWN && !time.isBefore(held.time())) {
        newest.remove(item);
        bytes -= held.value().footprint();
        sought.add(item);
        oldestLost = Comparators.min(oldestLost, held.time());
      }
    }
  }

  private void offer(String item, LoggedReading reading) {
    Instant time = SubjectState.effective(reading.time(), reading.received());
    Newest offered =
        new Newest(time, reading.arrival(), reading.received(), only(item, reading.values()));
    Newest held = newest.get(item);
    if (held == null || AGE.compare(offered, held) > 0) {
      put(item, offered);
      // Allow for large values that newer, smaller ones have yet to replace.
      shrinkTo(8L * SubjectState.LARGEST);
    }
  }

  private void put(String item, Newest next) {
    Newest replaced = newest.put(item, next);
    bytes += next.value().footprint() - (replaced == null ? 0 : replaced.value().footprint());
  }

  /** Leaves out the oldest values. Their times stay, so that no older value takes their place. */
  private void shrinkTo(long limit) {
    if (bytes > limit) {
      for (var entry :
          newest.entrySet().stream().sorted(Map.Entry.comparingByValue(AGE)).toList()) {
        Newest held = entry.getValue();
        if (bytes > limit) {
          put(
              entry.getKey(),
              new Newest(held.time(), held.arrival(), held.received(), ItemValues.NONE));
        }
      }
    }
  }

  private static Iterable<String> itemsOf(ItemValues values) {
    return Iterables.concat(values.map().keySet(), List.of(ANY));
  }

  private static ItemValues only(String item, ItemValues values) {
    Object value = values.map().get(item);
    return value == null ? ItemValues.NONE : new ItemValues(Map.of(item, value));
  }
}
