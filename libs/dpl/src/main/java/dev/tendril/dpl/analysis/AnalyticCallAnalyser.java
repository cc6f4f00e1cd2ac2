package dev.tendril.dpl.analysis;

import dev.tendril.dpl.analysis.ExprAnalyser.NameScope;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.AnalyticWindow;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.RankOrOffsetCall;
import dev.tendril.dpl.plan.RankOrOffsetCall.PositionalOp;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.dpl.syntax.WindowAst;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Analyses one call of a window function: LAG and its like, or an aggregate with OVER (...). */
record AnalyticCallAnalyser(
    QueryAnalyser query, ExprAnalyser expressions, SyntaxNode.Call call, NameScope visible) {

  Expr aggregate(AggregateOp fold, AggregateAnalyser aggregates) {
    query.use.requireOneOff("OVER (...)", call.at());
    if (call.distinct() && fold != AggregateOp.COUNT) {
      throw call.error("With OVER (...), only COUNT takes DISTINCT.");
    }
    return new Expr.Analytic(aggregates.check(fold, call, this::input), window(fold.name()));
  }

  Expr positional(PositionalOp op) {
    query.use.requireOneOff(op.name(), call.at());
    AnalyticWindow window = window(op.name());
    if (window.order().isEmpty() && op != PositionalOp.ROW_NUMBER) {
      throw call.error(op + " needs ORDER BY in its window, since rows come in any order.");
    }
    if (call.star() || call.distinct() || call.filter() != null || !call.order().isEmpty()) {
      throw call.error(
          op + " is not an aggregate, so it takes no *, DISTINCT, FILTER or ORDER BY.");
    }
    List<SyntaxNode> given = call.arguments();
    List<Expr> arguments =
        switch (op) {
          case ROW_NUMBER, RANK, DENSE_RANK -> {
            require(given.isEmpty() && !call.ignoreNulls(), op + " takes no arguments.");
            yield List.of();
          }
          case FIRST_VALUE, LAST_VALUE -> {
            require(given.size() == 1, op + " takes one value.");
            yield List.of(input(given.get(0)).expr());
          }
          case LAG, LEAD -> offsetArguments(op);
        };
    if (!arguments.isEmpty() && arguments.get(0).type().argumentOnly()) {
      throw call.error("%s cannot give %s.".formatted(op, arguments.get(0).type().description()));
    }
    return new Expr.Analytic(new RankOrOffsetCall(op, arguments, call.ignoreNulls()), window);
  }

  private List<Expr> offsetArguments(PositionalOp op) {
    List<SyntaxNode> given = call.arguments();
    require(
        !given.isEmpty() && given.size() <= 3,
        op + " takes a value, and perhaps a count of rows and a default.");
    ExprWithPosition value = input(given.get(0));
    Expr rows =
        given.size() == 1
            ? new Expr.Constant(1.0, DplType.NUMBER)
            : expressions.count(given.get(1), op.name());
    if (given.size() < 3) {
      return List.of(value.expr(), rows);
    }
    ExprWithPosition fallback = input(given.get(2));
    TypeCoercions coercions = query.coercions;
    DplType type = coercions.common(List.of(value, fallback), "mix");
    return List.of(
        coercions.to(type, value, op.name()), rows, coercions.to(type, fallback, op.name()));
  }

  private AnalyticWindow window(String function) {
    WindowAst over = call.over();
    if (over instanceof WindowAst.Reference reference) {
      query.checkDepth(call.at());
      AnalyticWindow named = window((WindowAst.Partitioned) expressions.window(reference.name()));
      named.keys().forEach(key -> query.repeat(key, call.at()));
      return named;
    }
    if (over instanceof WindowAst.Partitioned window) {
      return window(window);
    }
    throw call.error(function + " needs a window, such as OVER (PARTITION BY id ORDER BY time).");
  }

  private AnalyticWindow window(WindowAst.Partitioned window) {
    List<Expr> partition = new ArrayList<>();
    for (SyntaxNode node : window.partition()) {
      Expr key = input(node).expr();
      if (key.type().argumentOnly()) {
        throw node.error("Cannot partition by %s.".formatted(key.type().description()));
      }
      partition.add(key);
    }
    WindowAst.Frame frame = window.frame();
    boolean measured =
        frame != null
            && frame.range()
            && (frame.start().offset() != null || frame.end().offset() != null);
    List<QueryPlan.Order> order = new ArrayList<>();
    for (SelectAst.Order term : window.order()) {
      ExprWithPosition key = input(term.value());
      order.addAll(
          query.sources.sortKeys(measured ? query.sources.asKind(DplType.NUMBER, key) : key, term));
    }
    if (frame == null) {
      return new AnalyticWindow(partition, order, null);
    }
    DplType step = measured ? stepOf(order, frame) : null;
    return new AnalyticWindow(
        partition,
        order,
        new AnalyticWindow.Frame(
            frame.range(), bound(frame.start(), step), bound(frame.end(), step)));
  }

  /** The type of a RANGE's offsets. */
  private static DplType stepOf(List<QueryPlan.Order> order, WindowAst.Frame frame) {
    DplType key = order.size() == 1 ? order.get(0).value().type() : DplType.TEXT;
    if (key != DplType.TIME && !key.numeric()) {
      throw frame.error("RANGE with an offset needs ORDER BY of one time or number.");
    }
    return key == DplType.TIME ? DplType.DURATION : key;
  }

  private AnalyticWindow.Bound bound(WindowAst.Bound bound, @Nullable DplType step) {
    SyntaxNode offset = bound.offset();
    if (offset == null) {
      return new AnalyticWindow.Bound(bound.kind(), null);
    }
    return new AnalyticWindow.Bound(
        bound.kind(),
        step == null
            ? expressions.count(offset, "ROWS")
            : query.coercions.to(step, input(offset), "RANGE"));
  }

  /** Aggregates are allowed, since windows are taken over a grouped query's groups. */
  private ExprWithPosition input(SyntaxNode node) {
    ExprWithPosition value = expressions.typed(node, visible);
    ExprAnalyser.refuseAnalytic(value, "A window function");
    return value;
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw call.error(message);
    }
  }
}
