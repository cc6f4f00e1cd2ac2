package dev.tendril.dpl;

import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.analysis.QueryAnalyser;
import dev.tendril.dpl.analysis.QueryKind;
import dev.tendril.dpl.eval.CameraFrameAnalyser;
import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.syntax.QueryParser;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.TextPosition;
import dev.tendril.model.AlarmItem;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.TypeCatalog;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A compiled DPL query over READING that drops or rewrites each incoming reading of one source. It
 * is stateless and thread-safe, so a redelivered reading gets the same result.
 */
public final class FilterAlgorithm {
  private final PlanRelation reading;
  private final @Nullable Object[] arguments;
  private final ExprEvaluator condition;
  private final List<Assignment> assignments = new ArrayList<>();
  private final boolean copiesAll;

  /** Whether WHERE reads the alarm item. If not, a raised alarm is kept even when WHERE fails. */
  private final boolean whereReadsAlarm;

  /** The input items (a reading's named values) that {@code SELECT *} does not copy. */
  private final Set<String> withheld = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** One output item. {@code copied} names an input item to copy, so a long keeps every digit. */
  private record Assignment(String item, ExprEvaluator value, @Nullable String copied) {}

  FilterAlgorithm(SelectAst select, QueryPlan plan, @Nullable Object[] arguments) {
    this.arguments = arguments;
    reading = plan.relations().get(0);
    // MOTION and OCCUPIED decode a camera frame, so they run after the cheap conditions.
    Comparator<Expr> cheapFirst =
        Comparator.comparing(each -> each.uses(DplOp.MOTION) || each.uses(DplOp.OCCUPIED));
    condition = ExprEvaluator.all(plan.where().stream().sorted(cheapFirst).toList());
    Stream<Expr.Column> tested = plan.where().stream().flatMap(Expr::columns);
    whereReadsAlarm =
        tested.anyMatch(column -> plan.field(column).name().equalsIgnoreCase(AlarmItem.ITEM));
    copiesAll = select.items().stream().anyMatch(SelectAst.Star.class::isInstance);
    Iterator<QueryPlan.Output> outputs = plan.outputs().iterator();
    for (SelectAst.Item item : select.items()) {
      if (item instanceof SelectAst.Star star) {
        star.except().forEach(name -> withheld.add(name.text()));
      } else {
        assign((SelectAst.Value) item, outputs.next(), plan);
      }
    }
  }

  /** Throws {@link BadInputException}, with a line and a column, for a bad query. */
  public static FilterAlgorithm compile(String query) {
    SelectAst select = QueryParser.parse(query);
    AnalysisContext context = AnalysisContext.of(new TypeCatalog(List.of()));
    QueryPlan plan = QueryAnalyser.analyse(select, QueryKind.ALGORITHM, context);
    return new FilterAlgorithm(select, plan, new Object[0]);
  }

  /**
   * Returns the values to store, or empty if the reading is dropped. NULL outputs are omitted. A
   * raised alarm survives a failing WHERE, unless WHERE reads the alarm item.
   *
   * @param arrival the value of NOW()
   * @throws BadInputException only if the result has more items than a reading may have
   */
  public Optional<ItemValues> apply(Reading input, Instant arrival) {
    EvalContext frame = frame(input, arrival, null);
    if (condition.holds(frame)) {
      return Optional.of(select(input, frame));
    }
    if (whereReadsAlarm || AlarmItem.raisedIn(input.values()).isEmpty()) {
      return Optional.empty();
    }
    Map<String, Object> alarm = AlarmItem.raisedIn(select(input, frame));
    return alarm.isEmpty() ? Optional.empty() : Optional.of(new ItemValues(alarm));
  }

  /** Runs the query as an agent's task, which may drop alarms: the original is sent as well. */
  Optional<ItemValues> apply(Reading input, Instant arrival, @Nullable CameraFrameAnalyser probe) {
    EvalContext frame = frame(input, arrival, probe);
    return condition.holds(frame) ? Optional.of(select(input, frame)) : Optional.empty();
  }

  private EvalContext frame(Reading input, Instant arrival, @Nullable CameraFrameAnalyser probe) {
    EvalContext frame = new EvalContext(1);
    frame.arguments = arguments;
    frame.rows[0] =
        DplValueConverter.row(reading, input.subject(), input.time(), input.values(), false);
    // The camera frame goes into the row and not the items, so that SELECT * cannot copy it.
    for (int slot = 0; probe != null && slot < frame.rows[0].length; slot++) {
      if (reading.fields().get(slot).type() == DplType.FRAME) {
        frame.rows[0][slot] = probe;
      }
    }
    frame.now = arrival.truncatedTo(ChronoUnit.MICROS);
    return frame;
  }

  private ItemValues select(Reading input, EvalContext frame) {
    if (copiesAll && withheld.isEmpty()) {
      return input.values();
    }
    Map<String, Object> items = new LinkedHashMap<>();
    if (copiesAll) {
      items.putAll(input.values().map());
      items.keySet().removeIf(withheld::contains);
    }
    for (Assignment assignment : assignments) {
      String copied = assignment.copied();
      Object value =
          copied == null
              ? DplValueConverter.json(assignment.value().value(frame))
              : input.values().get(copied);
      if (value != null
          && (value instanceof Point || !assignment.item().equalsIgnoreCase(ItemValues.LOCATION))) {
        items.put(assignment.item(), value);
      }
    }
    ItemValues result = new ItemValues(items);
    return ItemLimits.tooMany(items.keySet()) ? result.checked() : result;
  }

  private void assign(SelectAst.Value item, QueryPlan.Output output, QueryPlan plan) {
    TextPosition at = item.value().at();
    var field = output.value() instanceof Expr.Column column ? plan.field(column) : null;
    boolean builtIn = field != null && field.origin() != PlanRelation.FieldOrigin.ITEM;
    if (builtIn && field != null && output.name().equalsIgnoreCase(field.name())) {
      // Skips a selected id or time, which the reading keeps anyway.
      return;
    }
    if (item.alias() == null && field == null) {
      throw at.error("This value needs an item to go in. Name one with AS.");
    }
    String name = at.locate(() -> NameRules.item(output.name()));
    if (name.equalsIgnoreCase("id") || name.equalsIgnoreCase("time")) {
      String column = NameRules.fold(name);
      throw at.error("An algorithm cannot change a reading's " + column + ". Choose another name.");
    }
    DplType type = output.value().type();
    boolean mayBePoint = type == DplType.POINT || type == DplType.ANY || type == DplType.JSON;
    if (name.equalsIgnoreCase(ItemValues.LOCATION) && !mayBePoint) {
      throw at.error("'location' must be a point, such as POINT(lat, lon).");
    }
    withheld.add(name);
    String copied = field == null || builtIn || type == DplType.FRAME ? null : field.name();
    assignments.add(new Assignment(name, ExprEvaluator.of(output.value()), copied));
  }
}
