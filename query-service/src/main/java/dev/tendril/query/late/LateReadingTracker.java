package dev.tendril.query.late;

import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.model.SubjectId;
import dev.tendril.model.UnitConverter;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.query.late.LateReadings.SkipCause;
import dev.tendril.query.late.LateReadings.Skipped;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when one engine's late readings, which arrived after newer ones, are evaluated. Only the
 * engine's thread may call it. The work is done on another, so that live alerts do not wait.
 */
public final class LateReadingTracker implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(LateReadingTracker.class);

  /** A backlog is taken to be whole once no late reading has come for this long. */
  private static final Duration QUIET = Duration.ofSeconds(2);

  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
  private static final Duration BETWEEN_LIMIT_NOTICES = Duration.ofMinutes(10);

  /** After an evaluation, the next waits this many times as long as it took. */
  private static final int REST_FACTOR = 4;

  private record Running(
      LateEvaluation evaluation, CompletableFuture<List<SubscriberNotice>> result, Instant start) {}

  private final LateReadingBuffer buffer;
  private final LateEvaluationExecutor executor;
  private final MemoryBudget budget;
  private final Clock clock;
  private @Nullable Running running;
  private boolean unsaved;
  private boolean arrived;
  private Instant quietAt = Instant.MIN;
  private @Nullable Instant waitingSince;
  private Instant restedAt = Instant.MIN;
  private Instant limitNoticeDue = Instant.MIN;

  public LateReadingTracker(
      LateReadings stored, LateEvaluationExecutor executor, MemoryBudget budget, Clock clock) {
    buffer = new LateReadingBuffer(stored, budget);
    this.executor = executor;
    this.budget = budget;
    this.clock = clock;
  }

  /** Notes a reading that came in this change, after its subject had one dated {@code newest}. */
  public void add(LifelogChange.Added reading, Instant newest, long change) {
    buffer.add(reading, newest, change);
    arrived = true;
    unsaved = true;
    if (buffer.overflowed) {
      cancel();
    }
  }

  /** Notes a live {@code enter}, so that it is not given again. */
  public void entered(SubscriberNotice enter) {
    unsaved |= buffer.entered(enter);
    if (buffer.overflowed) {
      cancel();
    }
  }

  public void purged(SubjectId subject) {
    cancel();
    buffer.forget(subject);
    unsaved = true;
  }

  /** Drops everything, for an engine that has stopped watching. */
  public void clear() {
    cancel();
    buffer.clear();
    unsaved = true;
  }

  /** Starts the evaluation again if it may have read a reading that has now been changed. */
  public void revised(SubjectId subject) {
    if (buffer.concerns(subject)) {
      cancel();
    }
  }

  private void cancel() {
    if (running != null) {
      running.evaluation().cancelled = true;
      running.result().cancel(false);
      running = null;
    }
  }

  /**
   * Starts an evaluation if one is due, and returns the notices that are ready. Store them in one
   * transaction with the engine's checkpoint and {@link #takeUnsaved}, so that each is given once.
   *
   * @param number the last change that the engine has applied
   */
  public List<SubscriberNotice> step(Supplier<List<LateSubscriber>> subscribers, long number) {
    Instant now = clock.instant();
    quietAt = arrived ? now.plus(QUIET) : quietAt;
    arrived = false;
    if (running != null) {
      return running.result().isDone() ? finish(running, now) : List.of();
    }
    if (waitingSince == null && (buffer.hasReadings() || buffer.overflowed)) {
      waitingSince = now;
    }
    boolean quiet = !now.isBefore(quietAt);
    Duration longest = buffer.overflowed ? BETWEEN_LIMIT_NOTICES : LONGEST_WAIT;
    boolean overdue = waitingSince != null && now.isAfter(waitingSince.plus(longest));
    if ((quiet || overdue) && !now.isBefore(restedAt)) {
      waitingSince = null;
      buffer.overflowed = false;
      if (buffer.hasReadings()) {
        var evaluation = new LateEvaluation(buffer.contents(), subscribers.get(), number, budget);
        running = new Running(evaluation, executor.submit(evaluation), now);
      }
    }
    return !buffer.overflowed && !now.isBefore(limitNoticeDue) && (quiet || overdue)
        ? reportSkipped(subscribers, now)
        : List.of();
  }

  public LateReadings contents() {
    return buffer.contents();
  }

  /** The contents, if they have changed since the last call. */
  public Optional<LateReadings> takeUnsaved() {
    Optional<LateReadings> changed = unsaved ? Optional.of(contents()) : Optional.empty();
    unsaved = false;
    return changed;
  }

  @Override
  public void close() {
    cancel();
    buffer.close();
  }

  private List<SubscriberNotice> finish(Running done, Instant now) {
    running = null;
    restedAt = now.plus(Duration.between(done.start(), now).multipliedBy(REST_FACTOR));
    try {
      List<SubscriberNotice> notices = done.result().join();
      buffer.drop(done.evaluation().readings.arrivals().size());
      unsaved = true;
      return notices;
    } catch (CompletionException e) {
      OutageException.log(log, "The evaluation of late readings", e);
      restedAt = now.plus(LONGEST_WAIT);
      if (!OutageException.isOutage(e)) {
        buffer.skipAll(SkipCause.FAULT);
        unsaved = true;
      }
      return List.of();
    }
  }

  private List<SubscriberNotice> reportSkipped(
      Supplier<List<LateSubscriber>> subscribers, Instant now) {
    Skipped skipped = buffer.takeSkipped();
    if (skipped == null) {
      return List.of();
    }
    unsaved = true;
    limitNoticeDue = now.plus(BETWEEN_LIMIT_NOTICES);
    String cause =
        skipped.causes().stream()
            .sorted()
            .map(LateReadingTracker::describe)
            .collect(Collectors.joining(", or "));
    return subscribers.get().stream()
        .map(each -> LateEvaluation.skipped(each.subscriber().id(), skipped.period(), cause))
        .toList();
  }

  private static String describe(SkipCause cause) {
    return switch (cause) {
      case TOO_OLD ->
          "they were over %s older than their subject's newest"
              .formatted(UnitConverter.text(LateReadingBuffer.MOST_BEHIND));
      case TOO_MANY ->
          String.format(Locale.ROOT, "more than %,d came at once", LateReadingBuffer.MOST_READINGS);
      case NO_MEMORY -> "there was not enough memory to hold them";
      case FAULT -> "of a fault in Tendril, which query-service's log has";
    };
  }
}
