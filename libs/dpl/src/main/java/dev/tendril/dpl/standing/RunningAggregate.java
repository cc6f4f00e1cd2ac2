package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.ArithmeticRules;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One aggregate over values that are added and taken away. */
final class RunningAggregate {
  private final AggregateCall aggregate;

  /** How often each value is included, for MIN, MAX and DISTINCT; otherwise null. */
  private final @Nullable Map<Object, Integer> tally;

  private long count;
  private BigDecimal total = BigDecimal.ZERO;

  RunningAggregate(AggregateCall aggregate) {
    this.aggregate = aggregate;
    if (aggregate.fold() == AggregateOp.MIN || aggregate.fold() == AggregateOp.MAX) {
      tally = new TreeMap<>(DplValueConverter::compare);
    } else {
      tally = aggregate.distinct() ? new HashMap<>() : null;
    }
  }

  /** Adds the value if the sign is 1, and takes it away if it is -1. */
  void accumulate(Object value, int sign) {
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
}
