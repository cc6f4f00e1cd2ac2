package dev.tendril.dpl.analysis;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan.Output;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.dpl.syntax.WindowAst;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Resolves the names and checks the types in the expressions of one SELECT. */
final class ExprAnalyser {
  private final QueryAnalyser query;
  private final SelectAst select;
  private final QueryKind use;
  private final RelationResolver sources;
  private final TypeCoercions coercions;
  private final AggregateAnalyser aggregates;

  /** The names that an expression can refer to: properties first, then output columns. */
  record NameScope(RelationScope scope, List<Output> outputs) {
    static NameScope in(RelationScope scope) {
      return new NameScope(scope, List.of());
    }

    Optional<Expr> output(Identifier name) {
      return outputs.stream().filter(output -> name.is(output.name())).findAny().map(Output::value);
    }
  }

  ExprAnalyser(QueryAnalyser query, SelectAst select) {
    this.query = query;
    this.select = select;
    use = query.use;
    sources = query.sources;
    coercions = query.coercions;
    aggregates = new AggregateAnalyser(query, this);
  }

  /** The aggregates over groups that have been analysed so far. */
  List<AggregateCall> aggregates() {
    return aggregates.grouped();
  }

  boolean isGrouped() {
    return !select.keys().isEmpty() || select.having() != null;
  }

  /** The window that the WINDOW clause gives this name. */
  WindowAst window(Identifier name) {
    var found = select.windows().stream().filter(each -> name.is(each.name().text())).toList();
    if (found.size() != 1) {
      throw name.error(
          "'%s' needs one definition, as in WINDOW %1$s AS (PARTITION BY id ORDER BY time)."
              .formatted(name));
    }
    return found.get(0).definition();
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
    refuseAnalytic(value, clause);
    if (value.expr().contains(Expr.Aggregated.class)) {
      String advice = clause.equals("WHERE") ? " Use HAVING." : "";
      throw node.error(clause + " cannot hold an aggregate." + advice);
    }
    return value;
  }

  static void refuseAnalytic(ExprWithPosition value, String clause) {
    if (value.expr().contains(Expr.Analytic.class)) {
      throw value.error(
          clause
              + " cannot hold a window function. Select it in a subquery or WITH, and use its column.");
    }
  }

  /** Analyses a count of rows, which is a literal or a parameter. */
  Expr count(SyntaxNode node, String clause) {
    Expr count = coercions.to(DplType.NUMBER, amount(node, clause), clause);
    if (count instanceof Expr.Constant constant && constant.value() instanceof Double rows) {
      node.at().locate(() -> ParameterBinder.checkCount(clause, rows));
    }
    return count;
  }

  ExprWithPosition amount(SyntaxNode node, String clause) {
    if (!(node instanceof SyntaxNode.Literal
        || node instanceof SyntaxNode.Months
        || node instanceof SyntaxNode.Parameter)) {
      throw node.error(clause + " needs a number or a parameter here.");
    }
    return typed(node, NameScope.in(new RelationScope(null)));
  }

  /** Analyses a clause's duration, which is a literal with a unit or a parameter. */
  Expr duration(SyntaxNode node, String clause) {
    ExprWithPosition value = amount(node, clause);
    if (value.expr() instanceof Expr.Constant given) {
      if (given.type() != DplType.DURATION || !(given.value() instanceof Double seconds)) {
        throw node.error("%s needs a duration with its unit, such as 5 seconds.".formatted(clause));
      }
      node.at().locate(() -> ParameterBinder.checkSpan(clause, seconds));
    }
    return coercions.to(DplType.DURATION, value, clause);
  }

  ExprWithPosition typed(SyntaxNode node, NameScope visible) {
    return new ExprWithPosition(query.nested(() -> analyse(node, visible)), node.at());
  }

  private Expr analyse(SyntaxNode node, NameScope visible) {
    if (node instanceof SyntaxNode.Literal literal) {
      return new Expr.Constant(literal.value(), literal.type());
    }
    if (node instanceof SyntaxNode.Months) {
      throw node.error("Months and years vary in length, so only BUCKET takes them. Use days.");
    }
    if (node instanceof SyntaxNode.Parameter parameter) {
      use.require("parameters", node.at(), QueryKind.ONE_OFF, QueryKind.STANDING, QueryKind.TASK);
      return coercions.parameter(parameter);
    }
    if (node instanceof SyntaxNode.Name name) {
      return name(name, visible);
    }
    if (node instanceof SyntaxNode.Member member) {
      return member(typed(member.value(), visible), typed(member.key(), visible));
    }
    if (node instanceof SyntaxNode.Operator operator) {
      List<ExprWithPosition> operands = all(operator.operands(), visible);
      new SpeedUnitChecker(sources).check(operator, operands);
      return new CallTypeChecker(coercions, operator.op(), operands, node.at()).check();
    }
    if (node instanceof SyntaxNode.Cast cast) {
      return CastAnalyser.cast(sources.asEachKind(typed(cast.value(), visible)), cast.type());
    }
    if (node instanceof SyntaxNode.Exists exists) {
      return query.subqueries.exists(exists, visible.scope(), this);
    }
    if (node instanceof SyntaxNode.Scalar scalar) {
      return query.subqueries.scalar(scalar, visible.scope());
    }
    if (node instanceof SyntaxNode.InQuery in) {
      return query.subqueries.in(typed(in.value(), visible), in, visible.scope());
    }
    return call((SyntaxNode.Call) node, visible);
  }

  private Expr call(SyntaxNode.Call call, NameScope visible) {
    AnalyticCallAnalyser analytic = new AnalyticCallAnalyser(query, this, call, visible);
    AggregateOp fold = DplFunctionNames.fold(call.function()).orElse(null);
    if (fold == null) {
      return DplFunctionNames.positional(call.function())
          .map(analytic::positional)
          .orElseGet(() -> scalar(call, visible));
    }
    return call.over() == null || call.over() instanceof WindowAst.Sliding
        ? aggregates.analyse(fold, call, visible)
        : analytic.aggregate(fold, aggregates);
  }

  private Expr member(ExprWithPosition json, ExprWithPosition key) {
    return new CallTypeChecker(coercions, DplOp.MEMBER, List.of(json, key), json.at()).check();
  }

  private Expr name(SyntaxNode.Name name, NameScope visible) {
    Identifier first = name.qualifier();
    if (first != null
        && !visible.scope().hasAlias(first)
        && (visible.scope().mayOffer(first) || visible.output(first).isPresent())) {
      var key = new SyntaxNode.Literal(name.name().text(), DplType.TEXT, name.name().at());
      return member(
          typed(new SyntaxNode.Name(null, first, name.at()), visible), typed(key, visible));
    }
    if (name.qualifier() == null && !visible.scope().offers(name.name())) {
      Optional<Expr> output = visible.output(name.name());
      if (output.isPresent() && !use.overReading()) {
        return query.repeat(output.get(), name.at());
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
      use.require(feature, name.at(), QueryKind.ONE_OFF, QueryKind.STANDING, QueryKind.ROW_FILTER);
    }
    if (sources.field(column).origin() == PlanRelation.FieldOrigin.SOURCE) {
      use.requireOneOff("HISTORY's column 'source'", name.at());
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
    if (call.filter() != null || call.ignoreNulls() || !call.order().isEmpty()) {
      throw call.error(op.name() + " takes no FILTER, ORDER BY or IGNORE NULLS.");
    }
    if (op == DplOp.NOW && use == QueryKind.VIEW) {
      throw use.refuse("NOW(), which changes with the clock", call.at());
    }
    if (op == DplOp.MOTION || op == DplOp.OCCUPIED) {
      use.require(op + ", which is for a task on a camera's frames", call.at(), QueryKind.TASK);
    }
    if (op == DplOp.BUCKET
        && call.arguments().size() > 1
        && call.arguments().get(1) instanceof SyntaxNode.Months months) {
      List<SyntaxNode> counted = new ArrayList<>(call.arguments());
      counted.set(1, new SyntaxNode.Literal(months.count(), DplType.NUMBER, months.at()));
      return new CallTypeChecker(coercions, DplOp.BUCKET_MONTHS, all(counted, visible), call.at())
          .check();
    }
    List<ExprWithPosition> arguments = all(call.arguments(), visible);
    if (op == DplOp.DIFF && arguments.size() == 2 && arguments.stream().anyMatch(sources::isArea)) {
      int area = sources.isArea(arguments.get(1)) ? 1 : 0;
      arguments = List.of(arguments.get(1 - area), sources.asPolygon(arguments.get(area)));
      op = DplOp.DIFF_POLYGON;
    }
    if ((op == DplOp.WITHIN || op == DplOp.CROSSES) && arguments.size() == 2) {
      arguments = List.of(arguments.get(0), sources.asPolygon(arguments.get(1)));
    }
    if (op == DplOp.CROSSES) {
      use.require("CROSSES", call.at(), QueryKind.ONE_OFF, QueryKind.STANDING);
      var given = (Expr.Call) new CallTypeChecker(coercions, op, arguments, call.at()).check();
      Expr previous = sources.previous(given.argument(0), call.at());
      return new Expr.Call(
          op, List.of(given.argument(0), given.argument(1), previous), given.type());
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

  private List<ExprWithPosition> all(List<SyntaxNode> nodes, NameScope visible) {
    return nodes.stream().map(node -> typed(node, visible)).toList();
  }
}
