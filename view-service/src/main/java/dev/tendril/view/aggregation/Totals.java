package dev.tendril.view.aggregation;

import dev.tendril.dpl.eval.Values;
import dev.tendril.dpl.plan.Aggregate;
import dev.tendril.dpl.plan.Type;
import dev.tendril.model.Micros;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is stored of a group, as Smile. Its size does not grow with the group's rows. */
public record Totals(long rows, List<Total> aggregates) {
  /**
   * One aggregate's share.
   *
   * @param count of the values that are not NULL
   * @param sum exact, so that taking a value away undoes adding it
   * @param extreme the MIN or MAX
   * @param ties how many rows have that extreme
   */
  public record Total(long count, BigDecimal sum, @Nullable Object extreme, long ties) {
    static final Total NONE = new Total(0, BigDecimal.ZERO, null, 0);

    /** Smile gives a time back as a number. */
    @Nullable Object extremeOf(Aggregate aggregate) {
      return aggregate.type() == Type.TIME && extreme instanceof Number micros
          ? Micros.toInstant(micros.longValue())
          : extreme;
    }

    private @Nullable Object value(Aggregate aggregate) {
      return switch (aggregate.fold()) {
        case COUNT -> Double.valueOf((double) count);
        case SUM -> count == 0 ? null : Values.sum(sum);
        case AVG -> count == 0 ? null : Values.average(sum, count);
        case MIN, MAX -> extremeOf(aggregate);
      };
    }
  }

  @Nullable Object[] values(List<Aggregate> definitions) {
    @Nullable Object[] values = new Object[definitions.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = aggregates.get(i).value(definitions.get(i));
    }
    return values;
  }
}
