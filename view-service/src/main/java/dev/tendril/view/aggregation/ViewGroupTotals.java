package dev.tendril.view.aggregation;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.EpochMicros;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A group's running totals, stored as Smile (binary JSON). They do not grow with its row count. */
public record ViewGroupTotals(long rows, List<Total> aggregates) {
  /**
   * The running total of one aggregate.
   *
   * @param count the number of non-NULL values
   * @param sum exact, so that subtracting a value undoes adding it
   * @param extreme the MIN or MAX
   * @param ties how many rows have that extreme
   */
  public record Total(long count, BigDecimal sum, @Nullable Object extreme, long ties) {
    static final Total NONE = new Total(0, BigDecimal.ZERO, null, 0);

    /** The MIN or MAX. A time is deserialized as microseconds, so it is converted back here. */
    @Nullable Object extremeOf(AggregateCall aggregate) {
      return aggregate.type() == DplType.TIME && extreme instanceof Number micros
          ? EpochMicros.toInstant(micros.longValue())
          : extreme;
    }

    private @Nullable Object value(AggregateCall aggregate) {
      return switch (aggregate.fold()) {
        case COUNT -> Double.valueOf((double) count);
        case SUM -> count == 0 ? null : DplValueConverter.sum(sum);
        case AVG -> count == 0 ? null : DplValueConverter.average(sum, count);
        case MIN, MAX -> extremeOf(aggregate);
        default -> throw new IllegalArgumentException("No view has " + aggregate.fold());
      };
    }
  }

  @Nullable Object[] values(List<AggregateCall> definitions) {
    @Nullable Object[] values = new Object[definitions.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = aggregates.get(i).value(definitions.get(i));
    }
    return values;
  }
}
