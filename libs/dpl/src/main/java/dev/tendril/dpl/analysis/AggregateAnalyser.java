package dev.tendril.dpl.analysis;

import dev.tendril.dpl.analysis.ExprAnalyser.NameScope;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.dpl.syntax.WindowAst;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Checks the aggregates of one SELECT, and numbers those that are taken over its groups. */
final class AggregateAnalyser {
  private final QueryAnalyser query;
  private final ExprAnalyser expressions;
  private final List<AggregateCall> grouped = new ArrayList<>();

  AggregateAnalyser(QueryAnalyser query, ExprAnalyser expressions) {
    this.query = query;
    this.expressions = expressions;
  }

  List<AggregateCall> grouped() {
    return List.copyOf(grouped);
  }

  /** Analyses an aggregate of a group, or of a subject's recent readings. */
  Expr analyse(AggregateOp fold, SyntaxNode.Call call, NameScope visible) {
    AggregateCall aggregate =
        check(fold, call, node -> expressions.perRow(node, visible, fold.name()));
    if (call.over() instanceof WindowAst.Sliding sliding) {
      Expr length = expressions.duration(sliding.length(), "OVER");
      return query.windows.window(aggregate, length, call.at(), visible.scope());
    }
    if (query.use == QueryKind.STANDING && !expressions.isGrouped()) {
      String advice = "For one subject's readings, add OVER 5 minutes";
      throw query.use.refuse(fold + " over many subjects. " + advice, call.at());
    }
    query.use.require(
        "aggregates", call.at(), QueryKind.ONE_OFF, QueryKind.VIEW, QueryKind.STANDING);
    return new Expr.Aggregated(
        SlidingWindowCollector.indexIn(grouped, aggregate), aggregate.type());
  }

  /** Checks a call apart from its OVER. {@code input} analyses what it evaluates for each row. */
  AggregateCall check(
      AggregateOp fold, SyntaxNode.Call call, Function<SyntaxNode, ExprWithPosition> input) {
    checkForm(fold, call);
    ExprWithPosition anyRow =
        new ExprWithPosition(new Expr.Constant(true, DplType.BOOLEAN), call.at());
    Expr argument = argument(fold, call.star() ? anyRow : input.apply(call.arguments().get(0)));
    List<QueryPlan.Order> order = new ArrayList<>();
    for (SelectAst.Order term : call.order()) {
      order.addAll(query.sources.sortKeys(input.apply(term.value()), term));
    }
    if (call.distinct() && !order.stream().map(QueryPlan.Order::value).allMatch(argument::equals)) {
      throw call.error("With DISTINCT, STRING_AGG can be ordered only by its own text.");
    }
    if (call.filter() != null) {
      Expr condition = query.coercions.to(DplType.BOOLEAN, input.apply(call.filter()), "FILTER");
      Expr skipped = new Expr.Constant(null, argument.type());
      argument = new Expr.Call(DplOp.CASE, List.of(condition, argument, skipped), argument.type());
    }
    Expr setting =
        call.arguments().size() < 2 ? null : setting(fold, input.apply(call.arguments().get(1)));
    return new AggregateCall(fold, argument, call.distinct(), setting, List.copyOf(order));
  }

  private void checkForm(AggregateOp fold, SyntaxNode.Call call) {
    if (!fold.incremental()) {
      query.use.requireOneOff(fold.name(), call.at());
    }
    boolean pair = fold == AggregateOp.PERCENTILE || fold == AggregateOp.STRING_AGG;
    if (call.star() ? fold != AggregateOp.COUNT : call.arguments().size() != (pair ? 2 : 1)) {
      throw call.error(
          switch (fold) {
            case PERCENTILE ->
                "PERCENTILE takes a value and a fraction, as in PERCENTILE(x, 0.95).";
            case STRING_AGG ->
                "STRING_AGG takes a value and a separator, as in STRING_AGG(id, ', ').";
            default -> fold + " takes one value.";
          });
    }
    if (call.ignoreNulls()) {
      throw call.error(fold + " always skips NULLs, so it takes no IGNORE NULLS.");
    }
    if (!call.order().isEmpty() && fold != AggregateOp.STRING_AGG) {
      throw call.error(fold + " takes no ORDER BY in its brackets. Only STRING_AGG does.");
    }
    if (call.over() != null && fold == AggregateOp.STRING_AGG) {
      throw call.error("STRING_AGG takes no OVER. Use it with GROUP BY, or in a subquery.");
    }
  }

  private Expr argument(AggregateOp fold, ExprWithPosition given) {
    if (fold == AggregateOp.STRING_AGG) {
      return query.coercions.text(given);
    }
    boolean counts = fold == AggregateOp.COUNT;
    boolean numeric = !counts && fold != AggregateOp.MIN && fold != AggregateOp.MAX;
    ExprWithPosition value =
        counts ? given : query.sources.asKind(numeric ? DplType.NUMBER : DplType.ANY, given);
    if (!value.type().ordered() && (!counts || value.type() == DplType.POLYGON)) {
      throw value.error("%s cannot take %s.".formatted(fold, value.type().description()));
    }
    return numeric ? query.coercions.numeric(value, fold.name()) : value.expr();
  }

  private Expr setting(AggregateOp fold, ExprWithPosition given) {
    if (!given.expr().fixed()) {
      throw given.error(
          "The second argument of %s must be a literal or a parameter.".formatted(fold));
    }
    DplType type = fold == AggregateOp.PERCENTILE ? DplType.NUMBER : DplType.TEXT;
    Expr setting = query.coercions.to(type, given, fold.name());
    if (setting instanceof Expr.Constant constant && constant.value() instanceof Double fraction) {
      given.at().locate(() -> ParameterBinder.checkFraction(fraction));
    }
    return setting;
  }
}
