package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.ArithmeticRules;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.EngineCheckpoint.Sample;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  /** The count of each value in the window, for MIN, MAX and DISTINCT; otherwise null. */
  private final @Nullable Map<Object, Integer> tally;

  /** The window's start: only samples after this time are included. */
  private long edge = -NEVER;

  private long count;
  private BigDecimal total = BigDecimal.ZERO;

  SlidingWindow(QueryPlan.Window window) {
    aggregate = window.aggregate();
    length = TimeUnit.MICROSECONDS.convert(window.length());
    if (aggregate.fold() == AggregateOp.MIN || aggregate.fold() == AggregateOp.MAX) {
      tally = new TreeMap<>(DplValueConverter::compare);
    } else {
      tally = aggregate.distinct() ? new HashMap<>() : null;
    }
  }

  void add(Sample sample) {
    samples.computeIfAbsent(sample.time(), time -> new ArrayList<>(1)).add(sample);
    if (sample.time() > edge) {
      accumulate(sample.value(), 1);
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
            accumulate(value, -1);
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
      atOnce.forEach(sample -> accumulate(sample.value(), sign));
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
    if (aggregate.fold() == AggregateOp.COUNT) {
      return (double) count;
    }
    if (count == 0) {
      return null;
    }
    if (tally instanceof TreeMap<Object, Integer> ordered) {
      return aggregate.fold() == AggregateOp.MIN ? ordered.firstKey() : ordered.lastKey();
    }
    boolean isSum = aggregate.fold() == AggregateOp.SUM;
    return isSum ? DplValueConverter.sum(total) : DplValueConverter.average(total, count);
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

  private void accumulate(Object value, int sign) {
    if (tally != null) {
      Integer times = tally.merge(value, sign, (a, b) -> a + b == 0 ? null : a + b);
      boolean firstOrLast = times == null || (sign > 0 && times == 1);
      if (aggregate.distinct() && !firstOrLast) {
        return;
      }
    }
    count += sign;
    if (aggregate.fold() == AggregateOp.SUM || aggregate.fold() == AggregateOp.AVG) {
      BigDecimal exact = ArithmeticRules.decimal((Double) value);
      total = sign > 0 ? total.add(exact) : total.subtract(exact);
    }
  }
}
