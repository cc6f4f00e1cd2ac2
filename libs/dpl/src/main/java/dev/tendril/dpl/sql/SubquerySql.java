package dev.tendril.dpl.sql;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SelectPlan;
import dev.tendril.dpl.plan.SubqueryRows;
import dev.tendril.model.BadInputException;
import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Writes subqueries: as the rows of a relation, and as tests and values in expressions. */
final class SubquerySql {
  /** Each use of an alias writes its subquery again, so nested ones would multiply. */
  private static final int MOST_WRITTEN = 1_000;

  private final SelectSqlWriter selects;
  private final SqlJavaCallbacks engine;
  private int written;

  SubquerySql(SelectSqlWriter selects, SqlJavaCallbacks engine) {
    this.selects = selects;
    this.engine = engine;
  }

  /**
   * The SELECT of a subquery's relation, given the conditions on it alone. Field n is {@code cn}.
   */
  String rows(PlanRelation relation, List<Expr> conditions, ExprSqlWriter expressions) {
    SubqueryRows rows = Objects.requireNonNull(relation.subquery());
    List<String> outputs = new ArrayList<>();
    for (int i = 0; i < rows.outputs().size(); i++) {
      outputs.addAll(SqlValueFormat.columns("o" + i, rows.outputs().get(i).value().type()));
    }
    StringBuilder union = new StringBuilder();
    for (int i = 0; i < rows.branches().size(); i++) {
      boolean deduplicated = i < rows.deduplicated();
      SelectPlan branch = ConditionPushdown.into(rows.branches().get(i), relation, conditions);
      union.append(i == 0 ? "" : deduplicated ? "\nUNION " : "\nUNION ALL ");
      union.append(
          "SELECT %s FROM (%s)"
              .formatted(
                  String.join(", ", outputs), selects.select(branch, expressions, deduplicated)));
    }
    List<String> fields = new ArrayList<>();
    for (int slot = 0; slot < relation.fields().size(); slot++) {
      PlanRelation.Field field = relation.fields().get(slot);
      int output = rows.outputOf(field);
      DplType given = rows.outputs().get(output).value().type();
      fields.addAll(
          SqlValueFormat.named(read("o" + output, given, field.type()), "c" + slot, field.type()));
    }
    return "SELECT %s FROM (%s)".formatted(SqlValueFormat.selectList(fields), union);
  }

  /**
   * Reads an output as a field's type, which differs for a polygon or for JSON of several kinds.
   */
  private List<String> read(String output, DplType given, DplType wanted) {
    if (given == wanted || given != DplType.JSON) {
      return SqlValueFormat.columns(output, wanted);
    }
    return switch (wanted) {
      case POLYGON ->
          List.of("COALESCE(%s, %s)".formatted(read(output, given, DplType.TEXT).get(0), output));
      case POINT ->
          List.of(
              engine.sql(
                  output,
                  given,
                  DplType.NUMBER,
                  it -> it instanceof Point point ? point.lat() : null),
              engine.sql(
                  output,
                  given,
                  DplType.NUMBER,
                  it -> it instanceof Point point ? point.lon() : null));
      default ->
          List.of(engine.sql(output, given, wanted, it -> DplValueConverter.narrow(wanted, it)));
    };
  }

  /** The SQL of each column of a subquery's result in an expression. */
  List<String> columns(Expr expr, ExprSqlWriter expressions) {
    if (++written > MOST_WRITTEN) {
      throw new BadInputException(
          "The query repeats its subqueries too often. Move them into WITH, and join them.");
    }
    if (expr instanceof Expr.Exists exists) {
      return List.of(
          "EXISTS (SELECT 1 %s)"
              .formatted(selects.rows(exists.from(), exists.where(), expressions)));
    }
    Expr.Subquery subquery = (Expr.Subquery) expr;
    var only = new QueryPlan.Join(subquery.relation(), false, List.of());
    String from = selects.rows(List.of(only), List.of(), expressions);
    List<Expr> in = subquery.arguments();
    return switch (subquery.use()) {
      case EXISTS -> List.of("EXISTS (SELECT 1 %s)".formatted(from));
      case IN ->
          List.of(
              "(%s IN (SELECT %s %s))"
                  .formatted(expressions.of(in.get(0)), expressions.of(in.get(1)), from));
      case VALUE ->
          expressions.columns(in.get(0)).stream()
              .map(column -> onlyValue(column, subquery.type(), from))
              .toList();
    };
  }

  private String onlyValue(String column, DplType type, String from) {
    String single =
        engine.sql("count(*)::DOUBLE", DplType.NUMBER, DplType.BOOLEAN, SubquerySql::requireOneRow);
    return "(SELECT CASE WHEN %s THEN %s END %s)"
        .formatted(single, AggregateCallSql.extreme(AggregateOp.MIN, column, type, ""), from);
  }

  private static boolean requireOneRow(Object count) {
    if ((Double) count > 1) {
      throw new ApiException(
          422,
          "A subquery that is used as a value gave more than one row. Use an aggregate, IN, or ORDER BY with LIMIT 1.");
    }
    return true;
  }
}
