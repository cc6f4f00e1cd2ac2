package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.Expr;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Indexes a query's bindings (sets of parameter values) by {@code key = value} or {@code key IN
 * (values)}, with a further index under each value.
 */
final class EqualityRuleIndex implements RuleIndex {
  private final ExprEvaluator key;
  private final List<Expr> values;
  private final Supplier<RuleIndex> further;
  private final Map<Object, RuleIndex> byValue = new HashMap<>();

  private EqualityRuleIndex(ExprEvaluator key, List<Expr> values, Supplier<RuleIndex> further) {
    this.key = key;
    this.values = values;
    this.further = further;
  }

  static Optional<Supplier<RuleIndex>> serving(Expr condition, Supplier<RuleIndex> further) {
    if (!(condition instanceof Expr.Call call)
        || (call.op() != DplOp.EQUAL && call.op() != DplOp.IN)) {
      return Optional.empty();
    }
    List<Expr> values = new ArrayList<>(call.arguments());
    Expr key = values.remove(call.op() == DplOp.EQUAL && call.argument(0).fixed() ? 1 : 0);
    if (!RuleIndex.isKey(key) || !key.type().ordered() || !values.stream().allMatch(Expr::fixed)) {
      return Optional.empty();
    }
    ExprEvaluator compiled = ExprEvaluator.of(key);
    // A list ends the nesting, since lists within lists would multiply the entries.
    Supplier<RuleIndex> under = values.size() == 1 ? further : Unindexed::new;
    return Optional.of(() -> new EqualityRuleIndex(compiled, values, under));
  }

  @Override
  public void add(BoundQuery binding) {
    valuesOf(binding)
        .forEach(value -> byValue.computeIfAbsent(value, first -> further.get()).add(binding));
  }

  @Override
  public void remove(BoundQuery binding) {
    for (Object value : valuesOf(binding)) {
      RuleIndex index = Objects.requireNonNull(byValue.get(value));
      index.remove(binding);
      if (index.isEmpty()) {
        byValue.remove(value);
      }
    }
  }

  @Override
  public boolean isEmpty() {
    return byValue.isEmpty();
  }

  @Override
  public void collect(WatchedSubject subject, EvalContext row, List<BoundQuery> found) {
    RuleIndex index = byValue.get(withoutNegativeZero(key.value(row)));
    if (index != null) {
      index.collect(subject, row, found);
    }
  }

  private Set<Object> valuesOf(BoundQuery binding) {
    return values.stream()
        .map(value -> withoutNegativeZero(ParameterBinder.fixed(value, binding.arguments)))
        .filter(Objects::nonNull)
        .collect(Collectors.toSet());
  }

  /** In DPL -0.0 equals 0.0, but in a hash table it does not. */
  private static @Nullable Object withoutNegativeZero(@Nullable Object value) {
    return value instanceof Double number && number == 0 ? Double.valueOf(0) : value;
  }
}
