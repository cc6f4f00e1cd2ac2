package dev.tendril.view.aggregation;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.ArithmeticRules;
import dev.tendril.view.aggregation.ViewGroupTotals.Total;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The net effect of added and removed values on one aggregate of one group, in constant space. */
final class AggregateDelta {
  private final AggregateCall aggregate;
  private final MinOrMax joined = new MinOrMax();
  private final MinOrMax left = new MinOrMax();
  private long count;
  private BigDecimal sum = BigDecimal.ZERO;

  AggregateDelta(AggregateCall aggregate) {
    this.aggregate = aggregate;
  }

  /** The sign is 1 to add the value, and -1 to remove it. */
  void count(Object value, int sign) {
    count += sign;
    if (aggregate.fold() == AggregateOp.SUM || aggregate.fold() == AggregateOp.AVG) {
      sum = sum.add(decimal(sign * (Double) value));
    } else if (aggregate.fold() != AggregateOp.COUNT) {
      (sign > 0 ? joined : left).offer(value, 1);
    }
  }

  /** The new total; empty if the MIN or MAX was removed, since finding the next needs a recount. */
  Optional<Total> applyTo(Total before) {
    long remaining = before.count() + count;
    if (remaining == 0) {
      return Optional.of(Total.NONE);
    }
    MinOrMax best = new MinOrMax();
    best.offer(before.extremeOf(aggregate), before.ties());
    best.offer(joined.value, joined.ties);
    best.offer(left.value, -left.ties);
    return best.value != null && best.ties <= 0
        ? Optional.empty()
        : Optional.of(new Total(remaining, before.sum().add(sum), best.value, best.ties));
  }

  /** Converts an int-sized whole number directly, avoiding the slower conversion through text. */
  private static BigDecimal decimal(double number) {
    int whole = (int) number;
    return whole == number ? BigDecimal.valueOf(whole) : ArithmeticRules.decimal(number);
  }

  private final class MinOrMax {
    private @Nullable Object value;
    private long ties;

    void offer(@Nullable Object other, long times) {
      if (other == null) {
        return;
      }
      int direction = aggregate.fold() == AggregateOp.MAX ? 1 : -1;
      int better = value == null ? 1 : direction * DplValueConverter.compare(other, value);
      if (better > 0) {
        value = other;
        ties = times;
      } else if (better == 0) {
        ties += times;
      }
    }
  }
}
