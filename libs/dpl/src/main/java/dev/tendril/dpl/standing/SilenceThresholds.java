package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation.FieldOrigin;
import dev.tendril.dpl.plan.QueryPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;

/** The lengths of silence at which a one-relation query's WHERE can change with no new reading. */
final class SilenceThresholds {
  /** In microseconds. It covers rounding, since DPL compares durations as fractions of seconds. */
  private static final long SLACK = 1_000;

  /** A fixed expression in seconds, which is the length of silence if multiplied by the sign. */
  private record Limit(Expr seconds, int sign) {}

  private final QueryPlan plan;
  private final List<Limit> limits = new ArrayList<>();
  private final NavigableSet<Long> micros = new TreeSet<>();
  private boolean readsStale;
  private boolean complete = true;

  SilenceThresholds(QueryPlan plan) {
    this.plan = plan;
    plan.where().forEach(this::find);
  }

  /** Whether WHERE uses NOW() only to compare the subject's silence with fixed lengths. */
  boolean isComplete() {
    return complete;
  }

  void bind(List<BoundQuery> bindings) {
    micros.clear();
    for (Limit limit : limits) {
      for (BoundQuery binding : bindings) {
        if (ParameterBinder.fixed(limit.seconds, binding.arguments) instanceof Double seconds) {
          micros.add(Math.min(Math.round(limit.sign * seconds * 1e6), OutageAwareClock.NEVER));
        }
      }
    }
  }

  /** The time on the engine's clock at which the subject reaches its next threshold, or NEVER. */
  long next(WatchedSubject subject, OutageAwareClock hub) {
    if (!readsStale && limits.isEmpty()) {
      return OutageAwareClock.NEVER;
    }
    long passed = subject.clock(hub) - subject.shownTime() - SLACK;
    long next = Objects.requireNonNullElse(micros.ceiling(passed), OutageAwareClock.NEVER);
    if (readsStale && subject.traits.fresh() >= passed) {
      next = Math.min(next, subject.traits.fresh());
    }
    return next == OutageAwareClock.NEVER
        ? next
        : subject.due(subject.shownTime() + next - SLACK, hub);
  }

  private void find(Expr expr) {
    readsStale |= is(expr, FieldOrigin.STALE);
    if (expr instanceof Expr.Call call) {
      Optional<Limit> limit =
          switch (call.op()) {
            case LESS, AT_MOST, GREATER, AT_LEAST ->
                limit(call.argument(0), call.argument(1))
                    .or(() -> limit(call.argument(1), call.argument(0)));
            default -> Optional.empty();
          };
      limit.ifPresentOrElse(limits::add, () -> call.arguments().forEach(this::find));
      complete &= call.op() != DplOp.NOW;
    }
  }

  /** Recognises the two sides of {@code NOW() - time > d} and of {@code NOW() - d > time}. */
  private Optional<Limit> limit(Expr one, Expr other) {
    if (one instanceof Expr.Call call
        && call.arguments().size() == 2
        && call.argument(0) instanceof Expr.Call now
        && now.op() == DplOp.NOW) {
      if (call.op() == DplOp.ELAPSED && is(call.argument(1), FieldOrigin.TIME) && other.fixed()) {
        return Optional.of(new Limit(other, 1));
      }
      if (call.op() == DplOp.SHIFT && call.argument(1).fixed() && is(other, FieldOrigin.TIME)) {
        return Optional.of(new Limit(call.argument(1), -1));
      }
    }
    return Optional.empty();
  }

  private boolean is(Expr expr, FieldOrigin origin) {
    return expr instanceof Expr.Column column && plan.field(column).origin() == origin;
  }
}
