package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A plan with its constants turned into parameters, so that rules which differ only in them are
 * equal.
 */
record ParameterizedPlan(QueryPlan plan, List<@Nullable Object> constants) {
  static ParameterizedPlan of(QueryPlan given) {
    ConstantReplacer replacer = new ConstantReplacer(given);
    List<PlanRelation> unnamed =
        given.relations().stream()
            .map(
                it -> new PlanRelation("", it.rows(), it.type(), it.self(), it.span(), it.fields()))
            .toList();
    List<Expr> where = given.where().stream().map(replacer::replace).toList();
    List<QueryPlan.Output> outputs =
        given.outputs().stream()
            .map(it -> new QueryPlan.Output(it.name(), replacer.replace(it.value())))
            .toList();
    QueryPlan.Timing timing =
        new QueryPlan.Timing(
            replacer.replaceIfAny(given.timing().every()),
            replacer.replaceIfAny(given.timing().hold()),
            replacer.replaceIfAny(given.timing().clearAfter()));
    QueryPlan plan =
        new QueryPlan(
            unnamed,
            given.from(),
            where,
            given.windows(),
            given.grouping(),
            outputs,
            given.arrangement(),
            timing,
            replacer.parameters);
    return new ParameterizedPlan(plan, replacer.constants);
  }

  /** The values of the original plan's parameters, followed by its constants. */
  @Nullable Object[] arguments(@Nullable Object[] given) {
    List<@Nullable Object> all = new ArrayList<>(Arrays.asList(given));
    all.addAll(constants);
    return all.toArray();
  }

  private static final class ConstantReplacer {
    final List<Expr.Parameter> parameters;
    final List<@Nullable Object> constants = new ArrayList<>();

    ConstantReplacer(QueryPlan plan) {
      parameters = new ArrayList<>(plan.parameters());
    }

    @Nullable Expr replaceIfAny(@Nullable Expr expr) {
      return expr == null ? null : replace(expr);
    }

    /** Calls on constants are not folded: agents identify a filter by a hash of its structure. */
    Expr replace(Expr expr) {
      if (expr instanceof Expr.Constant constant) {
        Expr.Parameter parameter = new Expr.Parameter(parameters.size(), "", constant.type());
        parameters.add(parameter);
        constants.add(constant.value());
        return parameter;
      }
      return expr instanceof Expr.Call call ? call.mapArguments(this::replace) : expr;
    }
  }
}
