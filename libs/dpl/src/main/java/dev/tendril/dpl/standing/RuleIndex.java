package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the bindings (sets of parameter values) of a one-relation query that a subject may match.
 * It may return extra ones, but misses none, even for a vague position or the one before a jump.
 */
interface RuleIndex {
  /** Indexes by each equality in WHERE, and within that by an area or else a threshold. */
  static RuleIndex of(SubjectValueLayout layout) {
    List<Expr> where = layout.plan.where();
    Supplier<RuleIndex> index =
        Stream.concat(
                where.stream().flatMap(it -> AreaRuleIndex.serving(it, layout).stream()),
                where.stream().flatMap(it -> ThresholdRuleIndex.serving(it).stream()))
            .findFirst()
            .orElse(Unindexed::new);
    for (Expr condition : where) {
      index = EqualityRuleIndex.serving(condition, index).orElse(index);
    }
    return index.get();
  }

  /** Whether an expression has one sure value for a subject, whatever the parameters are. */
  static boolean isKey(Expr expr) {
    return !expr.fixed()
        && expr.walk()
            .noneMatch(
                it ->
                    it instanceof Expr.Parameter
                        || it instanceof Expr.Windowed
                        || it.type() == DplType.POINT);
  }

  void add(BoundQuery binding);

  void remove(BoundQuery binding);

  boolean isEmpty();

  /** Adds each candidate once. {@code row} has the subject's values. */
  void collect(WatchedSubject subject, EvalContext row, List<BoundQuery> found);

  /** Returns every binding. */
  final class Unindexed implements RuleIndex {
    private final List<BoundQuery> bindings = new ArrayList<>(1);

    @Override
    public void add(BoundQuery binding) {
      bindings.add(binding);
    }

    @Override
    public void remove(BoundQuery binding) {
      bindings.remove(binding);
    }

    @Override
    public boolean isEmpty() {
      return bindings.isEmpty();
    }

    @Override
    public void collect(WatchedSubject subject, EvalContext row, List<BoundQuery> found) {
      found.addAll(bindings);
    }
  }
}
