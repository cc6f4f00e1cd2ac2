package dev.tendril.view.aggregation;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.results.ResultColumn;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A view's aggregate query, compiled against one catalog of types. Not thread-safe. */
public final class CompiledViewQuery {
  /** A group's result row as JSON, with the key by which it sorts among the view's rows. */
  public record OutputRow(String json, ViewRowSortKey position) {}

  private final QueryPlan plan;
  private final PlanRelation relation;
  private final List<AggregateCall> aggregates;
  private final List<String> types;
  private final List<String> spellings;
  private final String basis;
  private final ExprEvaluator where;
  private final ExprEvaluator having;
  private final List<ExprEvaluator> keys;
  private final List<ExprEvaluator> arguments;
  private final List<ExprEvaluator> outputs;
  private final List<ExprEvaluator> order;
  private final EvalContext frame = new EvalContext(1);

  public CompiledViewQuery(String query, TypeCatalog catalog) {
    plan = DplCompiler.view(query, catalog);
    QueryPlan.Grouping grouping = plan.grouping();
    if (grouping == null) {
      throw new BadInputException(
          "A view needs GROUP BY or an aggregate such as COUNT(*). To follow single subjects, subscribe to the query.");
    }
    relation = plan.relations().get(0);
    aggregates = grouping.aggregates();
    types = catalog.family(type()).stream().map(SubjectType::name).toList();
    spellings =
        catalog.family(type()).stream()
            .flatMap(each -> each.seen().keySet().stream())
            .filter(stored -> relation.items().stream().anyMatch(stored::equalsIgnoreCase))
            .distinct()
            .toList();
    Map<String, TypeCatalog.Property> properties = catalog.properties(type());
    List<String> fields =
        relation.fields().stream().map(field -> signature(field, properties)).toList();
    basis =
        JsonMappers.TEXT.writeValueAsString(List.of(query, types, fields))
            + (readsTime() && !overHistory() ? staticItems(catalog.family(type()), catalog) : "");
    where = ExprEvaluator.all(plan.where());
    having = ExprEvaluator.all(grouping.having());
    keys = grouping.keys().stream().map(ExprEvaluator::of).toList();
    arguments = aggregates.stream().map(each -> ExprEvaluator.of(each.argument())).toList();
    outputs = plan.outputs().stream().map(each -> ExprEvaluator.of(each.value())).toList();
    order =
        plan.arrangement().order().stream().map(each -> ExprEvaluator.of(each.value())).toList();
  }

  /** JSON that lists each type's static items, which do not move a subject's time; or nothing. */
  private static String staticItems(List<SubjectType> family, TypeCatalog catalog) {
    Map<String, List<String>> byType = new TreeMap<>();
    for (SubjectType member : family) {
      Set<String> folded = catalog.staticProperties(member.name());
      byType.put(
          member.name(),
          member.seen().keySet().stream()
              .filter(item -> folded.contains(NameRules.fold(item)))
              .sorted()
              .toList());
    }
    byType.values().removeIf(List::isEmpty);
    return byType.isEmpty() ? "" : JsonMappers.TEXT.writeValueAsString(byType);
  }

  private static String signature(
      PlanRelation.Field field, Map<String, TypeCatalog.Property> properties) {
    // Release 0.1.0 ignored quoted numbers. This changes the signature, so its views are rebuilt.
    String quoted = field.type() == DplType.NUMBER ? " or quoted" : "";
    // If a property has values of several kinds, those kinds affect which values MIN and MAX use.
    TypeCatalog.Property property = properties.get(NameRules.fold(field.name()));
    String kinds =
        property == null || property.kinds().size() == 1 ? "" : property.kinds().toString();
    return field.name() + " " + field.type() + quoted + kinds;
  }

  /** The subject type in the query's FROM clause. */
  public String type() {
    return Objects.requireNonNull(relation.type());
  }

  /** The query's subject type and its subtypes. */
  public List<String> types() {
    return types;
  }

  /** Every stored spelling of the item names that the query reads. */
  public List<String> spellings() {
    return spellings;
  }

  /** A signature of the query and its types. If it changes, the stored groups must be rebuilt. */
  public String basis() {
    return basis;
  }

  /** The types of the aggregates. Totals under other types do not add up. */
  public String valueTypes() {
    return aggregates.stream().map(AggregateCall::type).toList().toString();
  }

  public List<ResultColumn> columns() {
    return ResultColumn.of(plan);
  }

  /** The query that a {@link #basis} was made from. */
  public static String queryOf(String basis) {
    try (var signature = JsonMappers.TEXT.createParser(basis)) {
      signature.nextToken();
      return signature.nextStringValue();
    }
  }

  public boolean overHistory() {
    return relation.rows() == PlanRelation.RowKind.HISTORY;
  }

  /** Whether the query has no GROUP BY, and so has exactly one group even with no rows. */
  public boolean global() {
    return keys.isEmpty();
  }

  public boolean readsTime() {
    return relation.fields().stream()
        .anyMatch(field -> field.origin() == PlanRelation.FieldOrigin.TIME);
  }

  /** Keeps only the items that the query reads. */
  public ItemValues read(ItemValues items) {
    Map<String, @Nullable Object> read = new LinkedHashMap<>();
    relation.items().forEach(name -> read.put(name, items.get(name)));
    return ItemValues.of(read);
  }

  /** The group's row, unless HAVING hides it. */
  public Optional<OutputRow> output(ViewGroupDelta group, ViewGroupTotals totals) {
    frame.keys = group.keys().toArray();
    frame.aggregates = totals.values(aggregates);
    if (!having.holds(frame)) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < outputs.size(); i++) {
      row.put(plan.outputs().get(i).name(), DplValueConverter.json(outputs.get(i).value(frame)));
    }
    ViewRowSortKey position = new ViewRowSortKey();
    for (int i = 0; i < order.size(); i++) {
      QueryPlan.Order term = plan.arrangement().order().get(i);
      position.add(order.get(i).value(frame), term.descending(), term.nullsFirst());
    }
    return Optional.of(
        new OutputRow(JsonMappers.TEXT.writeValueAsString(row), position.addAll(group.keys())));
  }

  List<AggregateCall> aggregates() {
    return aggregates;
  }

  /** Sets the current row, and returns its GROUP BY values, or null if WHERE excludes it. */
  @Nullable List<@Nullable Object> selectRow(SubjectId subject, Instant time, ItemValues items) {
    frame.rows[0] = DplValueConverter.row(relation, subject.id(), time, items, false);
    if (!where.holds(frame)) {
      return null;
    }
    @Nullable Object[] values = new Object[keys.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = ViewRowSortKey.canonical(keys.get(i).value(frame));
    }
    return Arrays.asList(values);
  }

  /** Evaluates an aggregate's argument on the row last passed to {@code selectRow}. */
  @Nullable Object argument(int aggregate) {
    return arguments.get(aggregate).value(frame);
  }
}
