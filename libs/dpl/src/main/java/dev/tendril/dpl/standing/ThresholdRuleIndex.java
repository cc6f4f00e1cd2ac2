package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Indexes a query's bindings (sets of parameter values) by a limit that a number must be above, or
 * below. BETWEEN uses its lower limit.
 */
final class ThresholdRuleIndex implements RuleIndex {
  private final ExprEvaluator key;
  private final Expr limit;

  /** 1 if the number must be above the limit, and -1 if below. */
  private final int sign;

  private final NavigableMap<Double, List<BoundQuery>> bySignedLimit = new TreeMap<>();
  private double lowest = Double.POSITIVE_INFINITY;

  private ThresholdRuleIndex(ExprEvaluator key, Expr limit, int sign) {
    this.key = key;
    this.limit = limit;
    this.sign = sign;
  }

  static Optional<Supplier<RuleIndex>> serving(Expr condition) {
    if (!(condition instanceof Expr.Call call)) {
      return Optional.empty();
    }
    return switch (call.op()) {
      case GREATER, AT_LEAST, BETWEEN -> serving(call.argument(0), call.argument(1));
      case LESS, AT_MOST -> serving(call.argument(1), call.argument(0));
      default -> Optional.empty();
    };
  }

  private static Optional<Supplier<RuleIndex>> serving(Expr high, Expr low) {
    boolean above = low.fixed();
    Expr key = above ? high : low;
    Expr limit = above ? low : high;
    if (!RuleIndex.isKey(key) || !key.type().numeric() || !limit.fixed()) {
      return Optional.empty();
    }
    ExprEvaluator compiled = ExprEvaluator.of(key);
    return Optional.of(() -> new ThresholdRuleIndex(compiled, limit, above ? 1 : -1));
  }

  @Override
  public void add(BoundQuery binding) {
    bySignedLimit.computeIfAbsent(signedLimit(binding), first -> new ArrayList<>(1)).add(binding);
    lowest = bySignedLimit.firstKey();
  }

  @Override
  public void remove(BoundQuery binding) {
    bySignedLimit.computeIfPresent(
        signedLimit(binding), (same, all) -> all.remove(binding) && all.isEmpty() ? null : all);
    lowest = isEmpty() ? Double.POSITIVE_INFINITY : bySignedLimit.firstKey();
  }

  @Override
  public boolean isEmpty() {
    return bySignedLimit.isEmpty();
  }

  @Override
  public void collect(WatchedSubject subject, EvalContext row, List<BoundQuery> found) {
    if (key.value(row) instanceof Double number && signed(number) >= lowest) {
      bySignedLimit.headMap(signed(number), true).values().forEach(found::addAll);
    }
  }

  /** No number passes a NULL limit. */
  private double signedLimit(BoundQuery binding) {
    return ParameterBinder.fixed(limit, binding.arguments) instanceof Double number
        ? signed(number)
        : Double.POSITIVE_INFINITY;
  }

  /** Adding zero turns -0.0, which sorts lower, into 0.0. */
  private double signed(double number) {
    return sign * number + 0.0;
  }
}
