package dev.tendril.dpl.analysis;

import dev.tendril.dpl.analysis.ExprAnalyser.NameScope;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.QueryPlan.Output;
import dev.tendril.dpl.plan.SelectPlan;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SelectAst.Clause;
import dev.tendril.dpl.syntax.SyntaxNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns one SELECT of a query into its plan, clause by clause. */
final class SelectAnalyser {
  private final QueryAnalyser query;
  private final SelectAst select;
  private final RelationResolver sources;
  private final ExprAnalyser expressions;

  /** A SELECT's plan, with each output as it was before grouping. */
  record Analysed(SelectPlan plan, List<ExprWithPosition> values) {}

  SelectAnalyser(QueryAnalyser query, SelectAst select) {
    this.query = query;
    this.select = select;
    sources = query.sources;
    expressions = new ExprAnalyser(query, select);
  }

  Analysed analyse(@Nullable RelationScope outer) {
    RelationScope named = SubqueryAnalyser.declare(select.with(), outer);
    FromAnalyser.Joined joined = new FromAnalyser(query, expressions).analyse(select, named);
    var columns = SelectListAnalyser.of(select, joined.scope(), expressions, query.use);
    NameScope visible = new NameScope(joined.scope(), outputs(columns, ExprWithPosition::expr));
    List<Expr> where = new ArrayList<>(joined.conditions());
    where.addAll(expressions.rowConditions(select.where(), visible, "WHERE"));
    List<Expr> keys = select.keys().stream().map(key -> key(key, visible)).distinct().toList();
    var having = select.having() == null ? null : expressions.typed(select.having(), visible);
    var sorted = select.order().stream().map(term -> sortKey(term.value(), visible)).toList();
    query.subqueries.checkUnused(select.with(), joined.scope());

    GroupByRewriter groups = new GroupByRewriter(keys, joined.from(), query);
    List<AggregateCall> aggregates = expressions.aggregates();
    boolean grouped = !keys.isEmpty() || having != null || !aggregates.isEmpty();
    Function<ExprWithPosition, Expr> lift =
        value -> grouped ? groups.rewrite(value.expr(), value.at()) : value.expr();
    List<Output> outputs = outputs(columns, lift);
    List<Expr> kept = List.of();
    if (having != null) {
      ExprAnalyser.refuseAnalytic(having, "HAVING");
      Expr condition = query.coercions.to(DplType.BOOLEAN, having, "HAVING");
      kept = ExprAnalyser.conjuncts(groups.rewrite(condition, having.at()));
    }
    SelectPlan plan =
        new SelectPlan(
            joined.from(),
            List.copyOf(where),
            grouped ? new QueryPlan.Grouping(keys, aggregates, kept) : null,
            outputs,
            arrangement(sorted, lift, outputs));
    return new Analysed(plan, columns.stream().map(SelectListAnalyser.Column::value).toList());
  }

  private static List<Output> outputs(
      List<SelectListAnalyser.Column> columns, Function<ExprWithPosition, Expr> value) {
    return columns.stream()
        .map(column -> new Output(column.name(), value.apply(column.value())))
        .toList();
  }

  /** The output column that the node stands for, if any; otherwise the node's own value. */
  private Expr resolve(Optional<Expr> output, SyntaxNode node, NameScope visible) {
    return output.isPresent()
        ? query.repeat(output.get(), node.at())
        : expressions.typed(node, visible).expr();
  }

  private Expr key(SyntaxNode node, NameScope visible) {
    Expr key = resolve(numbered(node, visible), node, visible);
    ExprAnalyser.refuseAnalytic(new ExprWithPosition(key, node.at()), "GROUP BY");
    if (key.contains(Expr.Aggregated.class)) {
      throw node.error("GROUP BY cannot hold an aggregate.");
    }
    if (key.type() == DplType.POLYGON) {
      throw node.error("Cannot group by a polygon.");
    }
    return key;
  }

  /** In ORDER BY, as in SQL, an output column's name takes precedence over a property's. */
  private ExprWithPosition sortKey(SyntaxNode node, NameScope visible) {
    Optional<Expr> output =
        node instanceof SyntaxNode.Name name && name.qualifier() == null
            ? visible.output(name.name())
            : numbered(node, visible);
    return new ExprWithPosition(resolve(output, node, visible), node.at());
  }

  private Optional<Expr> numbered(SyntaxNode node, NameScope visible) {
    if (!(node instanceof SyntaxNode.Literal literal && literal.value() instanceof Double number)) {
      return Optional.empty();
    }
    if (number != Math.rint(number) || number < 1 || number > visible.outputs().size()) {
      throw node.error(
          "A number here picks a column, from 1 to %d.".formatted(visible.outputs().size()));
    }
    return Optional.of(visible.outputs().get(number.intValue() - 1).value());
  }

  private QueryPlan.OrderAndLimit arrangement(
      List<ExprWithPosition> sorted, Function<ExprWithPosition, Expr> lift, List<Output> outputs) {
    boolean distinct = select.clauses().containsKey(Clause.DISTINCT);
    List<QueryPlan.Order> order = new ArrayList<>();
    for (int i = 0; i < sorted.size(); i++) {
      Expr value = lift.apply(sorted.get(i));
      SelectAst.Order term = select.order().get(i);
      if (distinct && outputs.stream().noneMatch(output -> output.value().equals(value))) {
        throw term.value().error("With DISTINCT, ORDER BY can use only the selected columns.");
      }
      for (QueryPlan.Order key : sources.sortKeys(sorted.get(i), term)) {
        order.add(key.map(each -> lift.apply(new ExprWithPosition(each, term.value().at()))));
      }
    }
    return new QueryPlan.OrderAndLimit(
        distinct, List.copyOf(order), count(Clause.LIMIT), count(Clause.OFFSET));
  }

  private @Nullable Expr count(Clause clause) {
    SyntaxNode node = select.amounts().get(clause);
    return node == null ? null : expressions.count(node, clause.toString());
  }
}
