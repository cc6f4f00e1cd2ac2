package dev.tendril.dpl.analysis;

import dev.tendril.dpl.analysis.ExprAnalyser.NameScope;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.QueryPlan.Output;
import dev.tendril.dpl.plan.QueryPlan.Timing;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SelectAst.Clause;
import dev.tendril.dpl.syntax.SyntaxNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a syntax tree into a plan, clause by clause. */
public final class QueryAnalyser {
  private final SelectAst select;
  private final QueryKind use;
  private final RelationResolver sources;
  private final TypeCoercions coercions;
  private final AggregateCollector aggregates;
  private final ExprAnalyser expressions;

  private QueryAnalyser(SelectAst select, QueryKind use, AnalysisContext context) {
    this.select = select;
    this.use = use;
    sources = new RelationResolver(use, context);
    coercions = new TypeCoercions(context, sources);
    aggregates = new AggregateCollector(use, sources);
    expressions = new ExprAnalyser(use, sources, coercions, aggregates);
  }

  /** Builds the plan. For a query over READING, {@code *} is left to be expanded at run time. */
  public static QueryPlan analyse(SelectAst select, QueryKind use, AnalysisContext context) {
    select.clauses().forEach(use::require);
    SelectAst expanded = use.overReading() ? select : DplShortFormExpander.expand(select, context);
    return new QueryAnalyser(expanded, use, context).plan();
  }

  private QueryPlan plan() {
    ExprAnalyser.AnalysedFrom joined = expressions.from(select, null);
    var columns = SelectListAnalyser.of(select, joined.scope(), expressions, use);
    NameScope visible = new NameScope(joined.scope(), outputs(columns, ExprWithPosition::expr));
    List<Expr> where = new ArrayList<>(joined.conditions());
    where.addAll(expressions.rowConditions(select.where(), visible, "WHERE"));
    List<Expr> keys = select.keys().stream().map(key -> key(key, visible)).distinct().toList();
    var having = select.having() == null ? null : expressions.typed(select.having(), visible);
    var sorted = select.order().stream().map(term -> sortKey(term.value(), visible)).toList();

    GroupByRewriter groups = new GroupByRewriter(keys, sources);
    boolean grouped = !keys.isEmpty() || having != null || !aggregates.all().isEmpty();
    Function<ExprWithPosition, Expr> lift =
        value -> grouped ? groups.rewrite(value.expr(), value.at()) : value.expr();
    List<Output> outputs = outputs(columns, lift);
    List<Expr> kept = List.of();
    if (having != null) {
      Expr condition = coercions.to(DplType.BOOLEAN, having, "HAVING");
      kept = ExprAnalyser.conjuncts(groups.rewrite(condition, having.at()));
    }
    QueryPlan.OrderAndLimit arrangement = arrangement(sorted, lift, outputs);
    var timing =
        new Timing(duration(Clause.EVERY), duration(Clause.FOR), duration(Clause.CLEAR_AFTER));
    return new QueryPlan(
        sources.relations(),
        joined.from(),
        List.copyOf(where),
        aggregates.windows(),
        grouped ? new QueryPlan.Grouping(keys, aggregates.all(), kept) : null,
        outputs,
        arrangement,
        timing,
        coercions.parameters());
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
        ? expressions.repeat(output.get(), node.at())
        : expressions.typed(node, visible).expr();
  }

  private Expr key(SyntaxNode node, NameScope visible) {
    Expr key = resolve(numbered(node, visible), node, visible);
    if (key.walk().anyMatch(Expr.Aggregated.class::isInstance)) {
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
    ExprWithPosition key = new ExprWithPosition(resolve(output, node, visible), node.at());
    if (!sources.asEachKind(key).get(0).type().ordered()) {
      throw node.error("Cannot order by %s.".formatted(key.type().description()));
    }
    return key;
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
      for (ExprWithPosition key : sources.asEachKind(sorted.get(i))) {
        order.add(new QueryPlan.Order(lift.apply(key), term.descending(), term.nullsFirst()));
      }
    }
    return new QueryPlan.OrderAndLimit(
        distinct, List.copyOf(order), count(Clause.LIMIT), count(Clause.OFFSET));
  }

  private @Nullable Expr count(Clause clause) {
    SyntaxNode node = select.amounts().get(clause);
    if (node == null) {
      return null;
    }
    ExprWithPosition given = expressions.typed(node, NameScope.in(new RelationScope(null)));
    Expr count = coercions.to(DplType.NUMBER, given, clause.toString());
    if (count instanceof Expr.Constant constant && constant.value() instanceof Double rows) {
      node.at().locate(() -> ParameterBinder.checkCount(clause.toString(), rows));
    }
    return count;
  }

  private @Nullable Expr duration(Clause clause) {
    SyntaxNode node = select.amounts().get(clause);
    return node == null ? null : expressions.duration(node, clause.toString());
  }
}
