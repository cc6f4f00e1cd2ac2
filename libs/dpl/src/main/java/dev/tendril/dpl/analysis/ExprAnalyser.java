package dev.tendril.dpl.analysis;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.QueryPlan.Output;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SelectAst.Clause;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.dpl.syntax.TextPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Resolves the names and checks the types in the expressions of one query. */
final class ExprAnalyser {
  private static final int MOST_REPEATED = 10_000;

  private final QueryKind use;
  private final RelationResolver sources;
  private final TypeCoercions coercions;
  private final AggregateCollector aggregates;
  private long repeated;

  /** The names that an expression can refer to: properties first, then output columns. */
  record NameScope(RelationScope scope, List<Output> outputs) {
    static NameScope in(RelationScope scope) {
      return new NameScope(scope, List.of());
    }

    Optional<Expr> output(Identifier name) {
      return outputs.stream().filter(output -> name.is(output.name())).findAny().map(Output::value);
    }
  }

  /** A FROM clause, with the conditions of its inner joins. */
  record AnalysedFrom(RelationScope scope, List<QueryPlan.Join> from, List<Expr> conditions) {}

  ExprAnalyser(
      QueryKind use,
      RelationResolver sources,
      TypeCoercions coercions,
      AggregateCollector aggregates) {
    this.use = use;
    this.sources = sources;
    this.coercions = coercions;
    this.aggregates = aggregates;
  }

  AnalysedFrom from(SelectAst select, @Nullable RelationScope outer) {
    RelationScope scope = new RelationScope(outer);
    List<QueryPlan.Join> joins = new ArrayList<>();
    List<Expr> conditions = new ArrayList<>();
    for (SelectAst.From from : select.from()) {
      Expr span = from.span() == null ? null : duration(from.span(), "HISTORY");
      RelationFieldTracker source = sources.open(from, span);
      scope.add(source, from.at());
      List<Expr> on = rowConditions(from.on(), NameScope.in(scope), "ON");
      if (from.optional()) {
        joins.add(new QueryPlan.Join(source.index(), true, on));
      } else {
        joins.add(new QueryPlan.Join(source.index(), false, List.of()));
        conditions.addAll(on);
      }
    }
    return new AnalysedFrom(scope, List.copyOf(joins), conditions);
  }

  /** Analyses a condition that may not hold aggregates, and splits it at each AND. */
  List<Expr> rowConditions(@Nullable SyntaxNode condition, NameScope visible, String clause) {
    if (condition == null) {
      return List.of();
    }
    return conjuncts(coercions.to(DplType.BOOLEAN, perRow(condition, visible, clause), clause));
  }

  static List<Expr> conjuncts(Expr condition) {
    return condition instanceof Expr.Call call && call.op() == DplOp.AND
        ? call.arguments().stream().flatMap(each -> conjuncts(each).stream()).toList()
        : List.of(condition);
  }

  ExprWithPosition perRow(SyntaxNode node, NameScope visible, String clause) {
    ExprWithPosition value = typed(node, visible);
    if (value.expr().walk().anyMatch(Expr.Aggregated.class::isInstance)) {
      String advice = clause.equals("WHERE") ? " Use HAVING." : "";
      throw node.error(clause + " cannot hold an aggregate." + advice);
    }
    return value;
  }

  /** Analyses a clause's duration, which is a literal with a unit or a parameter. */
  Expr duration(SyntaxNode node, String clause) {
    ExprWithPosition value = typed(node, NameScope.in(new RelationScope(null)));
    if (value.expr() instanceof Expr.Constant given && given.value() instanceof Double seconds) {
      if (given.type() != DplType.DURATION) {
        throw node.error("%s needs a duration with its unit, such as 5 seconds.".formatted(clause));
      }
      node.at().locate(() -> ParameterBinder.checkSpan(clause, seconds));
    }
    return coercions.to(DplType.DURATION, value, clause);
  }

  /** Counts each reuse of an output column, so that aliases cannot blow up the query's size. */
  Expr repeat(Expr output, TextPosition at) {
    repeated += output.walk().count();
    if (repeated > MOST_REPEATED) {
      throw at.error("The query's aliases stand for more than 10,000 terms.");
    }
    return output;
  }

  ExprWithPosition typed(SyntaxNode node, NameScope visible) {
    return new ExprWithPosition(analyse(node, visible), node.at());
  }

  private Expr analyse(SyntaxNode node, NameScope visible) {
    if (node instanceof SyntaxNode.Literal literal) {
      return new Expr.Constant(literal.value(), literal.type());
    }
    if (node instanceof SyntaxNode.Parameter parameter) {
      use.require("parameters", node.at(), QueryKind.ONE_OFF, QueryKind.STANDING, QueryKind.TASK);
      return coercions.parameter(parameter);
    }
    if (node instanceof SyntaxNode.Name name) {
      return name(name, visible);
    }
    if (node instanceof SyntaxNode.Operator operator) {
      List<ExprWithPosition> operands = all(operator.operands(), visible);
      return new CallTypeChecker(coercions, operator.op(), operands, node.at()).check();
    }
    if (node instanceof SyntaxNode.Cast cast) {
      return CastAnalyser.cast(sources.asEachKind(typed(cast.value(), visible)), cast.type());
    }
    if (node instanceof SyntaxNode.Exists exists) {
      return exists(exists, visible.scope());
    }
    SyntaxNode.Call call = (SyntaxNode.Call) node;
    return DplFunctionNames.fold(call.function())
        .map(fold -> aggregate(fold, call, visible))
        .orElseGet(() -> scalar(call, visible));
  }

  private Expr name(SyntaxNode.Name name, NameScope visible) {
    if (name.qualifier() == null && !visible.scope().offers(name.name())) {
      Optional<Expr> output = visible.output(name.name());
      if (output.isPresent() && !use.overReading()) {
        return repeat(output.get(), name.at());
      }
      // Refuses an output's alias here: it would be read as a missing item, and so as NULL.
      if (output.isPresent() && !reads(output.get(), name.name())) {
        throw name.error(
            "WHERE sees the reading before '%s' is set. Repeat its expression, or write %s.%s for the item as sent."
                .formatted(name.name(), visible.scope().sources().get(0).alias(), name.name()));
      }
    }
    Expr.Column column = visible.scope().column(name);
    if (sources.field(column).origin() == PlanRelation.FieldOrigin.STALE) {
      String feature = "'stale', which changes with the clock";
      use.require(feature, name.at(), QueryKind.ONE_OFF, QueryKind.STANDING);
    }
    return column;
  }

  private boolean reads(Expr value, Identifier item) {
    return value.columns().anyMatch(column -> item.is(sources.field(column).name()));
  }

  private Expr scalar(SyntaxNode.Call call, NameScope visible) {
    DplOp op = DplFunctionNames.scalar(call.function());
    if (call.star() || call.distinct() || call.over() != null) {
      throw call.error(op.name() + " is not an aggregate, so it takes no *, DISTINCT or OVER.");
    }
    if (op == DplOp.NOW && use == QueryKind.VIEW) {
      throw use.refuse("NOW(), which changes with the clock", call.at());
    }
    if (op == DplOp.MOTION || op == DplOp.OCCUPIED) {
      use.require(op + ", which is for a task on a camera's frames", call.at(), QueryKind.TASK);
    }
    List<ExprWithPosition> arguments = all(call.arguments(), visible);
    if (op == DplOp.WITHIN && arguments.size() == 2) {
      arguments = List.of(arguments.get(0), sources.asPolygon(arguments.get(1)));
    }
    if (op == DplOp.CONCAT) {
      // As in SQL, CONCAT() skips NULL arguments, whereas the || operator returns NULL.
      Expr empty = new Expr.Constant("", DplType.TEXT);
      List<Expr> texts = new ArrayList<>(List.of(empty));
      for (ExprWithPosition each : arguments) {
        Expr text = coercions.text(each);
        texts.add(new Expr.Call(DplOp.COALESCE, List.of(text, empty), DplType.TEXT));
      }
      return new Expr.Call(op, List.copyOf(texts), DplType.TEXT);
    }
    return new CallTypeChecker(coercions, op, arguments, call.at()).check();
  }

  private Expr aggregate(AggregateOp fold, SyntaxNode.Call call, NameScope visible) {
    if (call.star() ? fold != AggregateOp.COUNT : call.arguments().size() != 1) {
      throw call.error("%s takes one value.".formatted(fold));
    }
    ExprWithPosition anyRow =
        new ExprWithPosition(new Expr.Constant(true, DplType.BOOLEAN), call.at());
    ExprWithPosition value =
        call.star() ? anyRow : perRow(call.arguments().get(0), visible, fold.name());
    boolean adds = fold == AggregateOp.SUM || fold == AggregateOp.AVG;
    if (fold != AggregateOp.COUNT) {
      value = sources.asKind(adds ? DplType.NUMBER : DplType.ANY, value);
    }
    if (!value.type().ordered() && (fold != AggregateOp.COUNT || value.type() == DplType.POLYGON)) {
      throw value.error("%s cannot take %s.".formatted(fold, value.type().description()));
    }
    Expr argument = adds ? coercions.numeric(value, fold.name()) : value.expr();
    AggregateCall aggregate = new AggregateCall(fold, argument, call.distinct());
    return call.over() == null
        ? aggregates.grouped(aggregate, call.at())
        : aggregates.window(aggregate, duration(call.over(), "OVER"), call.at(), visible.scope());
  }

  private Expr exists(SyntaxNode.Exists exists, RelationScope outer) {
    use.require("EXISTS", exists.at(), QueryKind.ONE_OFF);
    SelectAst select = exists.select();
    for (Clause clause : Clause.values()) {
      TextPosition at = select.clauses().get(clause);
      if (at != null) {
        throw at.error("EXISTS takes only SELECT, FROM and WHERE, not %s.".formatted(clause));
      }
    }
    AnalysedFrom joined = from(select, outer);
    NameScope visible = NameScope.in(joined.scope());
    for (SelectAst.Item item : select.items()) {
      if (item instanceof SelectAst.Value value) {
        perRow(value.value(), visible, "EXISTS");
      }
    }
    List<Expr> where = new ArrayList<>(joined.conditions());
    where.addAll(rowConditions(select.where(), visible, "EXISTS"));
    return new Expr.Exists(joined.from(), List.copyOf(where));
  }

  private List<ExprWithPosition> all(List<SyntaxNode> nodes, NameScope visible) {
    return nodes.stream().map(node -> typed(node, visible)).toList();
  }
}
