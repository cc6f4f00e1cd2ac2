package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.EngineCheckpoint.Sample;
import dev.tendril.dpl.standing.TimerQueue.Timer;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.events.LifelogChange;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All sliding windows of one subject. They advance with its readings and its silence, but stop once
 * it is stale, so that its rows stay unknown instead of exiting as the windows empty.
 */
final class SlidingWindowSet {
  final Timer<WatchedSubject> timer;
  private final WatchedSubject subject;
  private final List<QueryPlan.Window> planned;
  private final List<SlidingWindow> windows;

  SlidingWindowSet(WatchedSubject subject, List<QueryPlan.Window> planned) {
    this.subject = subject;
    this.planned = planned;
    timer = new Timer<>(subject);
    windows = planned.stream().map(SlidingWindow::new).toList();
  }

  void add(LifelogChange.Added reading, long at, PlanEvaluator evaluator) {
    for (int i = 0; i < windows.size(); i++) {
      Object value = sample(i, at, reading.values(), evaluator);
      if (value != null) {
        windows.get(i).add(new Sample(at, EpochMicros.of(reading.time()), value));
      }
    }
  }

  /** Applies a correction. A restored reading has no arrival time, so {@code now} caps its time. */
  void revise(LifelogChange.Revised revision, long now, PlanEvaluator evaluator) {
    long stated = EpochMicros.of(revision.time());
    for (int i = 0; i < windows.size(); i++) {
      Object before = sample(i, stated, revision.before(), evaluator);
      Object after = sample(i, stated, revision.after(), evaluator);
      Sample old = before == null ? null : windows.get(i).remove(stated, before);
      if (after != null) {
        long at = old == null ? Math.min(stated, now) : old.time();
        windows.get(i).add(new Sample(at, stated, after));
      }
    }
  }

  void slide(long ownTime) {
    long end = Math.min(ownTime, lastEnd());
    windows.forEach(window -> window.slide(end, subject.time));
  }

  /** The time on the subject's own clock at which the next sample expires. */
  long nextExpiry() {
    long next = windows.stream().mapToLong(SlidingWindow::nextExpiry).min().orElse(NEVER);
    return next <= lastEnd() ? next : NEVER;
  }

  @Nullable Object value(int index) {
    return windows.get(index).value();
  }

  long footprint() {
    return windows.stream().mapToLong(SlidingWindow::footprint).sum();
  }

  List<List<Sample>> saved() {
    return windows.stream().map(it -> it.samples().stream().map(this::asJson).toList()).toList();
  }

  void restore(List<List<Sample>> saved) {
    for (int i = 0; i < Math.min(saved.size(), windows.size()); i++) {
      for (Sample sample : saved.get(i)) {
        DplType type = planned.get(i).aggregate().argument().type();
        Object value = DplValueConverter.narrow(type, ItemValues.value(sample.value()));
        if (value != null) {
          windows.get(i).add(with(sample, value));
        }
      }
    }
  }

  private long lastEnd() {
    return subject.time + subject.traits.fresh();
  }

  private @Nullable Object sample(
      int index, long at, @Nullable ItemValues items, PlanEvaluator evaluator) {
    return items != null && subject.fits(planned.get(index).relation())
        ? evaluator.sample(index, subject.id.id(), at, items)
        : null;
  }

  private Sample asJson(Sample sample) {
    return with(sample, Objects.requireNonNull(DplValueConverter.json(sample.value())));
  }

  private static Sample with(Sample sample, Object value) {
    return new Sample(sample.time(), sample.stated(), value);
  }
}
