package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The ids and times that a relation's conditions allow, so that its scan can skip other rows. */
final class ScanBounds {
  private final PlanRelation relation;
  private final String idColumn;
  private final @Nullable String timeColumn;
  private @Nullable Set<String> ids;
  private @Nullable Instant from;
  private @Nullable Instant to;

  /** Takes the names of the columns to bound. */
  ScanBounds(PlanRelation relation, String idColumn, @Nullable String timeColumn) {
    this.relation = relation;
    this.idColumn = idColumn;
    this.timeColumn = timeColumn;
  }

  /** Null if any id is allowed. */
  @Nullable Set<String> ids() {
    return ids;
  }

  /** The earliest time allowed; null if there is no bound. */
  @Nullable Instant from() {
    return from;
  }

  /** The first time that is too late; null if there is no bound. */
  @Nullable Instant to() {
    return to;
  }

  void allowOnly(List<String> allowed) {
    if (ids == null) {
      ids = new TreeSet<>(allowed);
    } else {
      ids.retainAll(new TreeSet<>(allowed));
    }
  }

  void allowAfter(Instant time) {
    allowFrom(next(time));
  }

  /** Narrows the bounds by a condition on this relation alone, whose constants are folded. */
  void require(Expr condition) {
    if (!(condition instanceof Expr.Call call)) {
      return;
    }
    List<Expr> in = call.arguments();
    switch (call.op()) {
      case IN -> isAmong(in.get(0), in.subList(1, in.size()));
      case EQUAL -> {
        isAmong(in.get(0), List.of(in.get(1)));
        isAmong(in.get(1), List.of(in.get(0)));
        isBefore(in.get(0), in.get(1), true);
        isBefore(in.get(1), in.get(0), true);
      }
      case LESS, AT_MOST -> isBefore(in.get(0), in.get(1), call.op() == DplOp.AT_MOST);
      case GREATER, AT_LEAST -> isBefore(in.get(1), in.get(0), call.op() == DplOp.AT_LEAST);
      case BETWEEN -> {
        isBefore(in.get(1), in.get(0), true);
        isBefore(in.get(0), in.get(2), true);
      }
      case AND -> in.forEach(this::require);
      default -> {}
    }
  }

  private void isAmong(Expr value, List<Expr> members) {
    if (reads(value, idColumn)
        && members.stream().allMatch(member -> constant(member) instanceof String)) {
      allowOnly(members.stream().map(member -> String.valueOf(constant(member))).toList());
    }
  }

  private void isBefore(Expr earlier, Expr later, boolean orEqual) {

    if (reads(later, timeColumn) && constant(earlier) instanceof Instant time) {
      allowFrom(orEqual ? time : next(time));
    }
    if (reads(earlier, timeColumn) && constant(later) instanceof Instant time) {
      Instant end = orEqual ? next(time) : time;
      to = to == null || end.isBefore(to) ? end : to;
    }
  }

  private void allowFrom(Instant start) {
    if (start.isAfter(from == null ? DplTimeRules.FIRST : from)) {
      from = start;
    }
  }

  private boolean reads(Expr expr, @Nullable String name) {
    return expr instanceof Expr.Column column
        && relation.fields().get(column.slot()).name().equals(name);
  }

  private static @Nullable Object constant(Expr expr) {
    return expr instanceof Expr.Constant constant ? constant.value() : null;
  }

  private static Instant next(Instant time) {
    return time.plus(1, ChronoUnit.MICROS);
  }
}
