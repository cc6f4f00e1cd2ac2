package dev.tendril.query.late;

import com.google.common.collect.Comparators;
import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.query.late.LateReadings.Arrival;
import dev.tendril.query.late.LateReadings.Enter;
import dev.tendril.query.late.LateReadings.SkipCause;
import dev.tendril.query.late.LateReadings.Skipped;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds the readings that arrived after newer ones, until they are evaluated. Of those past a
 * limit, it keeps only the period that they cover.
 */
final class LateReadingBuffer implements AutoCloseable {
  static final Duration MOST_BEHIND = Duration.ofDays(7);
  static final int MOST_READINGS = 100_000;

  /** An entry here, and its copies during an evaluation. */
  private static final int ENTRY_BYTES = 250;

  private final List<Arrival> arrivals = new ArrayList<>();
  private final List<Enter> entered = new ArrayList<>();
  private final Set<SubjectId> subjects = new HashSet<>();
  private final MemoryBudget.Reservation memory;
  private Instant latest = Instant.MIN;
  private @Nullable Skipped skipped;
  private SkipCause overflowCause = SkipCause.TOO_MANY;

  /** Whether a backlog has proved too large. No part of it is evaluated until this is reset. */
  boolean overflowed;

  LateReadingBuffer(LateReadings stored, MemoryBudget budget) {
    memory = budget.open(MemoryBudget.Use.QUERIES);
    arrivals.addAll(stored.arrivals());
    entered.addAll(stored.entered());
    skipped = stored.skipped();
    reindex();
  }

  /** {@code newest} is the time of the subject's newest reading. */
  void add(LifelogChange.Added reading, Instant newest, long change) {
    if (overflowed || reading.time().isBefore(newest.minus(MOST_BEHIND))) {
      skipped =
          Skipped.including(
              skipped, reading.time(), overflowed ? overflowCause : SkipCause.TOO_OLD);
      return;
    }
    SubjectRelayState custody = reading.custody();
    List<String> evaluated =
        Objects.requireNonNullElse(custody == null ? null : custody.evaluated(), List.of());
    arrivals.add(
        new Arrival(reading.subject(), reading.time(), reading.received(), change, evaluated));
    subjects.add(reading.subject());
    latest = Comparators.max(latest, reading.time());
    checkSize();
  }

  /** Notes a live {@code enter}, and returns whether a late reading may have caused it. */
  boolean entered(SubscriberNotice enter) {
    boolean concerns = hasReadings() && mayFollowFromLate(enter.subjects(), enter.time());
    if (concerns) {
      entered.add(new Enter(enter.subscription(), enter.subjects(), enter.time()));
      checkSize();
    }
    return concerns;
  }

  boolean concerns(SubjectId subject) {
    return subjects.contains(subject);
  }

  boolean hasReadings() {
    return !arrivals.isEmpty();
  }

  LateReadings contents() {
    return new LateReadings(List.copyOf(arrivals), List.copyOf(entered), skipped);
  }

  /** Drops so many of the readings that came first. */
  void drop(int count) {
    arrivals.subList(0, count).clear();
    reindex();
  }

  /** Drops all the readings, but remembers their times. */
  void skipAll(SkipCause cause) {
    arrivals.forEach(arrival -> skipped = Skipped.including(skipped, arrival.time(), cause));
    drop(arrivals.size());
  }

  void forget(SubjectId purged) {
    arrivals.removeIf(arrival -> arrival.subject().equals(purged));
    entered.removeIf(enter -> enter.subjects().contains(purged));
    reindex();
  }

  void clear() {
    drop(arrivals.size());
    skipped = null;
  }

  @Nullable Skipped takeSkipped() {
    Skipped taken = skipped;
    skipped = null;
    return taken;
  }

  @Override
  public void close() {
    memory.close();
  }

  private void reindex() {
    subjects.clear();
    arrivals.forEach(arrival -> subjects.add(arrival.subject()));
    latest = arrivals.stream().map(Arrival::time).reduce(Instant.MIN, Comparators::max);
    entered.removeIf(enter -> !mayFollowFromLate(enter.subjects(), enter.time()));
    checkSize();
  }

  /** A row does not name the subjects that its EXISTS or group reads, so its time counts too. */
  private boolean mayFollowFromLate(List<SubjectId> row, Instant time) {
    return !time.isAfter(latest) || row.stream().anyMatch(subjects::contains);
  }

  private void checkSize() {
    long entries = (long) arrivals.size() + entered.size();
    if ((entries > MOST_READINGS || !memory.tryResize(entries * ENTRY_BYTES)) && entries > 0) {
      overflowed = true;
      overflowCause = entries > MOST_READINGS ? SkipCause.TOO_MANY : SkipCause.NO_MEMORY;
      skipAll(overflowCause);
    }
  }
}
