package dev.tendril.dpl.explain;

import dev.tendril.dpl.plan.DerivedRows;
import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PolygonJoin;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SelectPlan;
import dev.tendril.dpl.plan.SubqueryRows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints a plan as a tree of steps. Rows flow from the leaves up to the first line. */
public final class PlanPrinter {
  private final QueryPlan plan;
  private final SelectPlan select;
  private final ExprPrinter text;

  /** The subqueries that are shown already, since an alias can repeat one. */
  private final Set<Expr> shown = new HashSet<>();

  private record Step(String label, List<Step> inputs) {
    Step(String label, Step... inputs) {
      this(label, List.of(inputs));
    }
  }

  private PlanPrinter(QueryPlan plan, SelectPlan select) {
    this.plan = plan;
    this.select = select;
    text = new ExprPrinter(plan, select.grouping());
  }

  /** Returns one line of text for each step. */
  public static List<String> of(QueryPlan plan) {
    List<String> lines = new ArrayList<>();
    draw(new PlanPrinter(plan, plan.select()).root(), "", "", lines);
    return lines;
  }

  private Step root() {
    Step step = clause("Hold enter for ", plan.timing().hold(), select());
    step = clause("Hold exit for ", plan.timing().clearAfter(), step);
    return clause("Update every ", plan.timing().every(), step);
  }

  private Step select() {
    Step step = rows(select.from(), select.where());
    QueryPlan.Grouping grouping = select.grouping();
    if (grouping != null) {
      String keys = text.list(grouping.keys(), ", ");
      step = new Step(grouping.keys().isEmpty() ? "Group all rows" : "Group by " + keys, step);
      step = filter(step, grouping.having());
    }
    QueryPlan.OrderAndLimit arrangement = select.arrangement();
    if (!arrangement.order().isEmpty()) {
      step = new Step("Sort by " + text.order(arrangement.order()), step);
    }
    String outputs = commas(select.outputs(), each -> each.name() + " = " + text.of(each.value()));
    List<Step> inputs = new ArrayList<>(List.of(step));
    inputs.addAll(subqueries(select.expressions().toList()));
    step = new Step((arrangement.distinct() ? "Output distinct " : "Output ") + outputs, inputs);
    step = clause("Skip ", arrangement.offset(), step);
    return clause("Limit ", arrangement.limit(), step);
  }

  /** Builds the scans and joins. A condition goes at the first step that has all its relations. */
  private Step rows(List<QueryPlan.Join> from, List<Expr> where) {
    List<Expr> waiting = new ArrayList<>(where);
    Step step = null;
    for (int i = 0; i < from.size(); i++) {
      QueryPlan.Join join = from.get(i);
      List<Integer> later = from.stream().skip(i + 1L).map(QueryPlan.Join::relation).toList();
      var ready =
          waiting.stream().filter(test -> Collections.disjoint(relations(test), later)).toList();
      waiting.removeAll(ready);
      step = step == null ? filter(scan(join.relation()), ready) : join(step, join, ready);
    }
    return Objects.requireNonNull(step);
  }

  private Step join(Step left, QueryPlan.Join join, List<Expr> ready) {
    List<Expr> on = new ArrayList<>(join.optional() ? join.on() : ready);
    var own = on.stream().filter(test -> relations(test).equals(Set.of(join.relation()))).toList();
    on.removeAll(own);
    boolean spatial =
        on.stream()
            .anyMatch(
                test -> DistanceJoin.of(test).isPresent() || PolygonJoin.of(test).isPresent());
    String kind = join.optional() ? "Left join" : spatial ? "Spatial join" : "Join";
    List<Step> inputs = new ArrayList<>(List.of(left, filter(scan(join.relation()), own)));
    inputs.addAll(subqueries(on));
    String condition = on.isEmpty() ? " of every pair" : " on " + text.list(on, " AND ");
    Step step = new Step(kind + condition, inputs);
    return join.optional() ? filter(step, ready) : step;
  }

  private Step filter(Step input, List<Expr> conditions) {
    if (conditions.isEmpty()) {
      return input;
    }
    List<Step> inputs = new ArrayList<>(List.of(input));
    inputs.addAll(subqueries(conditions));
    return new Step("Filter " + text.list(conditions, " AND "), inputs);
  }

  private List<Step> subqueries(List<Expr> exprs) {
    List<Step> steps = new ArrayList<>();
    for (Expr expr : exprs.stream().flatMap(Expr::walk).toList()) {
      if (expr instanceof Expr.Exists exists && shown.add(expr)) {
        steps.add(new Step(text.of(exists), rows(exists.from(), exists.where())));
      } else if (expr instanceof Expr.Subquery subquery && shown.add(expr)) {
        steps.add(scan(subquery.relation()));
      }
    }
    return steps;
  }

  private Step scan(int index) {
    PlanRelation relation = plan.relations().get(index);
    SubqueryRows rows = relation.subquery();
    if (rows != null) {
      String kind =
          rows.branches().size() == 1
              ? "Subquery"
              : rows.deduplicated() == 0 ? "Union all" : "Union";
      return new Step(
          kind + " as " + relation.alias(),
          rows.branches().stream().map(branch -> new PlanPrinter(plan, branch).select()).toList());
    }
    String self = relation.type() == null ? "Self" : "Self (" + relation.type() + ")";
    String subject = relation.self() ? self : relation.type();
    String span = relation.span() == null ? "" : " over " + text.of(relation.span());
    String fields =
        commas(
            relation.fields(),
            it ->
                (it.origin() == PlanRelation.FieldOrigin.PREVIOUS ? "previous " : "") + it.name());
    String kind = relation.rows() == PlanRelation.RowKind.HISTORY ? "History" : "Current state";
    DerivedRows derived = relation.derived();
    String source =
        derived == null
            ? "%s of %s%s".formatted(kind, subject, span)
            : "%s(%s)".formatted(derived.function(), arguments(derived, subject));
    String label = source + " as " + relation.alias();
    return new Step(fields.isEmpty() ? label : label + ": " + fields);
  }

  private String arguments(DerivedRows rows, @Nullable String subject) {
    if (rows instanceof DerivedRows.StopsOrTrips stays) {
      return subject + ", " + text.list(List.of(stays.radius(), stays.duration()), ", ");
    }
    return rows instanceof DerivedRows.Visits visits
        ? subject + ", " + visits.zoneType()
        : ((DerivedRows.Fetched) rows).name();
  }

  private Step clause(String label, @Nullable Expr amount, Step input) {
    return amount == null ? input : new Step(label + text.of(amount), input);
  }

  private Set<Integer> relations(Expr expr) {
    Set<Integer> relations = new HashSet<>();
    for (Expr part : expr.walk().toList()) {
      if (part instanceof Expr.Column column) {
        relations.add(column.relation());
      } else if (part instanceof Expr.Windowed windowed) {
        relations.add(plan.windows().get(windowed.index()).relation());
      }
    }
    return relations;
  }

  private static <T> String commas(List<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(Collectors.joining(", "));
  }

  private static void draw(Step step, String head, String indent, List<String> lines) {
    lines.add(head + step.label());
    for (int i = 0; i < step.inputs().size(); i++) {
      boolean last = i == step.inputs().size() - 1;
      String branch = indent + (last ? "└─ " : "├─ ");
      draw(step.inputs().get(i), branch, indent + (last ? "   " : "│  "), lines);
    }
  }
}
