package dev.tendril.dpl.sql;

import dev.tendril.dpl.movement.PeriodFilter;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.model.EpochMicros;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The stops, trips, visits or episodes that a relation's conditions allow.
 *
 * @param ids null if any subject is allowed
 * @param zones null if any zone is
 */
record DerivedRowBounds(
    @Nullable Set<String> ids, @Nullable Set<String> zones, PeriodFilter period) {
  /** The conditions must read this relation alone, and have their constants folded. */
  static DerivedRowBounds of(
      PlanRelation relation, @Nullable Set<String> ids, List<Expr> conditions) {
    ScanBounds started = new ScanBounds(relation, "zone", "started");
    ScanBounds ended = new ScanBounds(relation, "zone", "ended");
    conditions.forEach(started::require);
    conditions.forEach(ended::require);
    boolean unendedToo = ended.from() == null && ended.to() == null;
    long endedTo = micros(ended.to(), Long.MAX_VALUE);
    // What has not ended passes any lower bound, so "ended > :from OR ended IS NULL" gives one.
    for (Expr condition : conditions) {
      if (condition instanceof Expr.Call or && or.op() == DplOp.OR) {
        var others = or.arguments().stream().filter(each -> !isUnended(each, relation)).toList();
        if (others.size() == 1) {
          ended.require(others.get(0));
        }
      }
    }
    var period =
        new PeriodFilter(
            micros(started.from(), Long.MIN_VALUE),
            micros(started.to(), Long.MAX_VALUE),
            micros(ended.from(), Long.MIN_VALUE),
            endedTo,
            unendedToo);
    return new DerivedRowBounds(ids, started.ids(), period);
  }

  private static boolean isUnended(Expr condition, PlanRelation relation) {
    return condition instanceof Expr.Call call
        && call.op() == DplOp.IS_NULL
        && call.argument(0) instanceof Expr.Column column
        && relation.fields().get(column.slot()).name().equals("ended");
  }

  private static long micros(@Nullable Instant time, long unbounded) {
    return time == null ? unbounded : EpochMicros.of(time);
  }
}
