package dev.tendril.view.aggregation;

import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.view.aggregation.ViewGroupTotals.Total;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The net effect of added and removed rows on one GROUP BY group of a view. */
public final class ViewGroupDelta {
  public record DistinctValue(int aggregate, Object value) {
    public UUID hash() {
      return ViewRowSortKey.hash(List.of(aggregate, value));
    }
  }

  private final CompiledViewQuery aggregation;
  private final List<@Nullable Object> keys;
  private final UUID key;
  private final List<AggregateDelta> tallies;
  private final Map<DistinctValue, Long> distincts = new HashMap<>();
  private long rows;
  private @Nullable SubjectTimeRange extent;

  ViewGroupDelta(CompiledViewQuery aggregation, List<@Nullable Object> keys) {
    this.aggregation = aggregation;
    this.keys = keys;
    key = ViewRowSortKey.hash(keys);
    tallies = aggregation.aggregates().stream().map(AggregateDelta::new).toList();
  }

  public UUID key() {
    return key;
  }

  /** The subject and time range of the added and removed rows; null if there were none. */
  public @Nullable SubjectTimeRange extent() {
    return extent;
  }

  /** The change in row count of each DISTINCT value. Call {@code setUseCount} for each. */
  public Map<DistinctValue, Long> distincts() {
    return distincts;
  }

  /** Sets how many rows now have a DISTINCT value. Only a change to or from 0 alters the total. */
  public void setUseCount(DistinctValue value, long now) {
    long before = now - distincts.getOrDefault(value, 0L);
    if ((before > 0) != (now > 0)) {
      tallies.get(value.aggregate()).count(value.value(), now > 0 ? 1 : -1);
    }
  }

  /** The new totals; empty if the group needs a recount, having lost all rows or its MIN or MAX. */
  public Optional<ViewGroupTotals> applyTo(@Nullable ViewGroupTotals before) {
    long remaining = rows + (before == null ? 0 : before.rows());
    if (remaining <= 0 && extent != null) {
      return Optional.empty();
    }
    List<Total> totals = new ArrayList<>();
    for (int i = 0; i < tallies.size(); i++) {
      Optional<Total> total =
          tallies.get(i).applyTo(before == null ? Total.NONE : before.aggregates().get(i));
      if (total.isEmpty()) {
        return Optional.empty();
      }
      totals.add(total.get());
    }
    return Optional.of(new ViewGroupTotals(remaining, totals));
  }

  List<@Nullable Object> keys() {
    return keys;
  }

  /** Adds (sign 1) or removes (sign -1) the aggregation's current row. */
  void count(SubjectTimeRange row, int sign) {
    rows += sign;
    extent = extent == null ? row : extent.with(row);
    for (int i = 0; i < tallies.size(); i++) {
      Object value = aggregation.argument(i);
      if (value == null) {
        continue;
      }
      AggregateCall aggregate = aggregation.aggregates().get(i);
      if (aggregate.distinct()
          && aggregate.fold() != AggregateOp.MIN
          && aggregate.fold() != AggregateOp.MAX) {
        Object canonical = Objects.requireNonNull(ViewRowSortKey.canonical(value));
        distincts.merge(new DistinctValue(i, canonical), (long) sign, Long::sum);
      } else {
        tallies.get(i).count(value, sign);
      }
    }
  }
}
