package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.EngineCheckpoint.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate over one subject's recent readings. COUNT and SUM empty during a silence. AVG, MIN
 * and MAX keep their newest sample: if they turned NULL, a dead sensor would end its own alert.
 */
final class SlidingWindow {
  private final AggregateCall aggregate;
  private final long length;
  private final NavigableMap<Long, List<Sample>> samples = new TreeMap<>();

  private final RunningAggregate running;

  /** The window's start: only samples after this time are included. */
  private long edge = -NEVER;

  SlidingWindow(QueryPlan.Window window) {
    aggregate = window.aggregate();
    length = TimeUnit.MICROSECONDS.convert(window.length());
    running = new RunningAggregate(aggregate);
  }

  void add(Sample sample) {
    samples.computeIfAbsent(sample.time(), time -> new ArrayList<>(1)).add(sample);
    if (sample.time() > edge) {
      running.accumulate(sample.value(), 1);
    }
  }

  /** Removes and returns the sample of a corrected reading; null if it is not found. */
  @Nullable Sample remove(long stated, Object value) {
    for (List<Sample> atOnce : samples.headMap(stated, true).descendingMap().values()) {
      for (Sample sample : atOnce) {
        if (sample.stated() == stated && sample.value().equals(value)) {
          atOnce.remove(sample);
          samples.remove(sample.time(), List.of());
          if (sample.time() > edge) {
            running.accumulate(value, -1);
          }
          return sample;
        }
      }
    }
    return null;
  }

  /** Moves the window's end forwards or back. {@code end} is never before {@code newest}. */
  void slide(long end, long newest) {
    long to = edgeFor(end);
    int sign = to > edge ? -1 : 1;
    for (List<Sample> atOnce :
        samples.subMap(Math.min(edge, to), false, Math.max(edge, to), true).values()) {
      atOnce.forEach(sample -> running.accumulate(sample.value(), sign));
    }
    edge = to;
    samples.headMap(Math.min(edge, edgeFor(newest)), true).clear();
  }

  /** The window end at which the oldest sample expires, or NEVER. */
  long nextExpiry() {
    Long oldest = samples.higherKey(edge);
    boolean stays = oldest != null && keepsNewest() && oldest.equals(samples.lastKey());
    return oldest == null || stays ? NEVER : oldest + length;
  }

  @Nullable Object value() {
    return running.value();
  }

  /** Estimates the size in memory, in bytes. */
  long footprint() {
    return 200 + 180L * samples.size();
  }

  List<Sample> samples() {
    return samples.values().stream().flatMap(List::stream).toList();
  }

  private long edgeFor(long end) {
    long start = end - length;
    return keepsNewest() && !samples.isEmpty() ? Math.min(start, samples.lastKey() - 1) : start;
  }

  private boolean keepsNewest() {
    return aggregate.fold() != AggregateOp.COUNT && aggregate.fold() != AggregateOp.SUM;
  }
}
