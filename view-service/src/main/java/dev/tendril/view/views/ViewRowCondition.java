package dev.tendril.view.views;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.BadInputException;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import dev.tendril.results.ResultColumn;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A DPL condition on a view's columns, which selects some of its rows. Not thread-safe. */
final class ViewRowCondition implements Predicate<Map<String, Object>> {
  private final List<ResultColumn> read;
  private final ExprEvaluator condition;
  private final EvalContext frame = new EvalContext(1);

  ViewRowCondition(String text, String view, List<ResultColumn> columns, Instant now) {
    QueryPlan plan = compile(text, view, columns);
    if (plan.grouping() != null) {
      throw new BadInputException("'where' takes only a condition on the view's columns.");
    }
    read = plan.relations().get(0).fields().stream().map(field -> column(field, columns)).toList();
    condition = ExprEvaluator.all(plan.where());
    frame.now = now.truncatedTo(ChronoUnit.MICROS);
  }

  @Override
  public boolean test(Map<String, Object> row) {
    frame.rows[0] = read.stream().map(column -> column.valueIn(row)).toArray();
    return condition.holds(frame);
  }

  /** Compiles it as a query of a type whose properties are the view's columns. */
  private static QueryPlan compile(String text, String view, List<ResultColumn> columns) {
    Map<String, ValueKind> kinds = new LinkedHashMap<>();
    columns.forEach(column -> kinds.put(column.name(), column.kind()));
    var catalog = new TypeCatalog(List.of(new SubjectType(view, null, null, kinds, Map.of())));
    try {
      String query = "SELECT 1 AS \"(one)\" FROM \"%s\" WHERE\n%s".formatted(view, text);
      return DplCompiler.rowFilter(query, catalog);
    } catch (BadInputException e) {
      Long line = e.line() == null ? null : Long.valueOf(Math.max(1, e.line() - 1));
      throw new BadInputException("In 'where': " + e.getMessage(), line, e.column());
    }
  }

  /** DPL gives every type an id, a time and stale, which a view need not have. */
  private static ResultColumn column(PlanRelation.Field field, List<ResultColumn> columns) {
    ResultColumn column =
        columns.stream()
            .filter(each -> each.name().equalsIgnoreCase(field.name()))
            .findFirst()
            .orElseThrow(
                () ->
                    new BadInputException("The view has no column '%s'.".formatted(field.name())));
    if (field.origin() != PlanRelation.FieldOrigin.ITEM && column.type() != field.type()) {
      throw new BadInputException(
          "'where' takes '%s' for %s. Give the view's column another name."
              .formatted(field.name(), field.type().description()));
    }
    return new ResultColumn(column.name(), field.type());
  }
}
