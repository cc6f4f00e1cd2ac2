package dev.tendril.dpl.pushdown;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.dpl.eval.UncertainCondition;
import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.Reading;
import dev.tendril.model.Sha256;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The part of a standing query that an agent can evaluate for one relation. The planner, the agent
 * and the engine all derive it from the same plan, so they agree on which readings may be withheld.
 */
public final class AgentSidePlan {
  enum FilterResult {
    PASSES,
    FAILS,
    /** The reading lacks a value that the filter reads, is too inaccurate, or gives NULL. */
    UNDECIDED
  }

  private final QueryPlan plan;
  private final int side;
  private final PlanRelation relation;
  private final List<String> items;
  private final boolean readsClock;
  private final boolean onlyAtHub;
  private final List<Expr> filter;
  private final UncertainCondition passes;
  private final int[] slotsFiltered;
  private final boolean allowsSampling;

  public AgentSidePlan(QueryPlan plan, int side) {
    this.plan = plan;
    this.side = side;
    relation = plan.relations().get(side);
    items = relation.items();
    onlyAtHub = plan.whyOnlyAtHub().isPresent();
    readsClock = relation.fields().stream().anyMatch(PlanRelation.Field::isClock);
    filter = plan.where().stream().filter(this::local).toList();
    passes = new UncertainCondition(plan, filter);
    slotsFiltered = filter.stream().flatMap(Expr::columns).mapToInt(Expr.Column::slot).toArray();
    allowsSampling =
        plan.relations().size() == 1
            && !needsEverything()
            && plan.timing().every() != null
            && plan.timing().hold() == null
            && filter.size() == plan.where().size();
  }

  public PlanRelation relation() {
    return relation;
  }

  /** The WHERE conditions that can be evaluated on a single reading of this relation. */
  public List<Expr> filter() {
    return filter;
  }

  /** Whether all readings must be sent: for Self, a window, or a query that only the hub runs. */
  public boolean needsEverything() {
    return relation.self()
        || onlyAtHub
        || plan.windows().stream().anyMatch(window -> window.relation() == side);
  }

  /**
   * Whether agents may send just one passing reading in each {@code EVERY} period. False with
   * {@code FOR}, whose deadline depends on reading times. So does a type's staleness limit ({@code
   * fresh}), which the caller must check.
   */
  public boolean allowsSampling() {
    return allowsSampling;
  }

  /** The distance condition that agents can filter by: its range must not read this relation. */
  public Optional<DistanceJoin> proximity() {
    return DistanceJoin.firstIn(plan)
        .filter(join -> !needsEverything())
        .filter(join -> join.bound().columns().noneMatch(column -> column.relation() == side));
  }

  /** The name of this relation's point in a condition on distance. */
  public String item(DistanceJoin proximity) {
    return plan.field(proximity.on(side)).name();
  }

  /** Whether a reading that has only the given items can change a result row. */
  public boolean dependsOn(Collection<String> given) {
    return readsClock
        || items.stream().anyMatch(item -> given.stream().anyMatch(item::equalsIgnoreCase));
  }

  /**
   * Hashes the filter with its arguments. Equal filters get the same key in every query. Keys are
   * stored and sent, so the {@code toString} of fields and constants must not change.
   */
  public String key(@Nullable Object[] arguments) {
    return Sha256.hex(canonical(filter, arguments)).substring(0, 16);
  }

  /** Returns the key for "withheld readings all pass the filter". The plain key means all fail. */
  public static String passing(String key) {
    return key + "+";
  }

  List<Expr.Parameter> parameters() {
    List<Expr> read = filter.stream().flatMap(Expr::walk).toList();
    return plan.parameters().stream().filter(read::contains).toList();
  }

  FilterResult testFilter(Reading reading, @Nullable Object[] arguments) {
    EvalContext frame = new EvalContext(plan.relations().size());
    frame.arguments = arguments;
    frame.rows[side] =
        DplValueConverter.row(relation, reading.subject(), reading.time(), reading.values(), false);
    for (int slot : slotsFiltered) {
      if (frame.rows[side][slot] == null) {
        return FilterResult.UNDECIDED;
      }
    }
    UncertainCondition.Uncertainty accuracy =
        column ->
            column.type() == DplType.POINT
                ? PositionAccuracy.accuracy(reading.values(), plan.field(column).name())
                : 0;
    return switch (passes.of(frame, accuracy)) {
      case UncertainCondition.TRUE -> FilterResult.PASSES;
      case UncertainCondition.FALSE -> FilterResult.FAILS;
      default -> FilterResult.UNDECIDED;
    };
  }

  /** Whether the condition reads only the id and the items of this relation. */
  private boolean local(Expr condition) {
    return !condition.uses(DplOp.NOW)
        && !condition.uses(DplOp.CROSSES)
        && !condition.contains(Expr.Exists.class)
        && !condition.contains(Expr.Aggregated.class)
        && condition.walk().noneMatch(Expr.Windowed.class::isInstance)
        && condition
            .columns()
            .allMatch(column -> column.relation() == side && !plan.field(column).isClock());
  }

  private String canonical(List<Expr> exprs, @Nullable Object[] arguments) {
    var texts = exprs.stream().map(expr -> canonical(expr, arguments));
    return texts.map(text -> text.length() + ":" + text).collect(Collectors.joining());
  }

  private String canonical(Expr expr, @Nullable Object[] arguments) {
    Object what = expr;
    if (expr instanceof Expr.Call call) {
      what = call.op().name() + canonical(call.arguments(), arguments);
    } else if (expr instanceof Expr.Column column) {
      what = plan.field(column);
    } else if (expr instanceof Expr.Parameter parameter) {
      what = new Expr.Constant(arguments[parameter.index()], parameter.type());
    }
    return expr.type() + " " + what;
  }
}
