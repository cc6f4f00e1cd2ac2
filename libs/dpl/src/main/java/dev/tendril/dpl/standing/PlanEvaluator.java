package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.PlanRelation.Field;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.StandingPlan;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Evaluates a plan's WHERE and SELECT for given subjects, reusing one context to save garbage. */
final class PlanEvaluator {
  private final SubjectValueLayout layout;
  private final QueryPlan plan;
  private final OutageAwareClock hub;
  private final ExprEvaluator where;
  private final List<ExprEvaluator> outputs;
  private final List<ExprEvaluator> samplers;
  private final Field[][] fields;
  private final boolean usesNow;
  private final EvalContext frame;
  private final EvalContext reading;

  private final @Nullable RelatedSubjectIndex related;
  private final Map<Integer, ExprEvaluator> memberTests = new TreeMap<>();
  private final List<ExprEvaluator> aggregated;
  private @Nullable SubjectTuple focused;
  private long focusedAt;

  /** The binding for which the frame's aggregates were computed. */
  private @Nullable BoundQuery foldedFor;

  /** Without {@code related}, it cannot evaluate EXISTS or groups. */
  PlanEvaluator(
      SubjectValueLayout layout, OutageAwareClock hub, @Nullable RelatedSubjectIndex related) {
    this.related = layout.folds ? related : null;
    layout
        .standing
        .memberConditions()
        .forEach((relation, all) -> memberTests.put(relation, ExprEvaluator.all(all)));
    aggregated =
        layout.standing.aggregates().stream()
            .map(it -> ExprEvaluator.of(it.call().argument()))
            .toList();
    this.layout = layout;
    this.hub = hub;
    plan = layout.plan;
    where = ExprEvaluator.all(plan.where());
    outputs = plan.outputs().stream().map(output -> ExprEvaluator.of(output.value())).toList();
    samplers =
        plan.windows().stream().map(it -> ExprEvaluator.of(it.aggregate().argument())).toList();
    usesNow =
        Stream.concat(layout.tested.stream(), plan.outputs().stream().map(QueryPlan.Output::value))
            .anyMatch(expr -> expr.uses(DplOp.NOW));
    frame = new EvalContext(layout.relations);
    frame.aggregates = new Object[aggregated.size()];
    frame.windows = new Object[plan.windows().size()];
    reading = new EvalContext(layout.relations);
    fields = new Field[layout.relations][];
    for (int side = 0; side < layout.relations; side++) {
      fields[side] = layout.relation(side).fields().toArray(Field[]::new);
      frame.rows[side] = new Object[fields[side].length];
    }
  }

  /** Loads these subjects, as of {@code now}, as the row for {@link #holds} and {@link #row}. */
  EvalContext focus(SubjectTuple tuple, long now) {
    for (int side = 0; side < layout.sides; side++) {
      load(side, tuple.on(side), now);
    }
    if (usesNow) {
      frame.now = EpochMicros.toInstant(now);
    }
    if (related != null) {
      focused = tuple;
      focusedAt = now;
      foldedFor = null;
    }
    return frame;
  }

  /** Loads one relation's subject, with its windows. */
  void load(int side, WatchedSubject subject, long now) {
    fill(side, subject, now);
    for (int i = 0; i < frame.windows.length; i++) {
      if (plan.windows().get(i).relation() == side) {
        frame.windows[i] = subject.windows == null ? null : subject.windows.value(i);
      }
    }
  }

  /** Whether the loaded row matches if EXISTS and aggregates see only some subjects. */
  boolean holdsAmong(BoundQuery binding, Predicate<WatchedSubject> counted) {
    frame.arguments = binding.arguments;
    fold(counted);
    foldedFor = null;
    return where.holds(frame);
  }

  /** Loads the row and returns the shared context, which is valid until the next row is loaded. */
  EvalContext frame(SubjectTuple tuple, BoundQuery binding, long now) {
    focus(tuple, now);
    frame.arguments = binding.arguments;
    return frame;
  }

  boolean holds(BoundQuery binding) {
    bind(binding);
    return where.holds(frame);
  }

  /** Whether WHERE is NULL, rather than TRUE or FALSE. */
  boolean isNull(BoundQuery binding) {
    bind(binding);
    return where.value(frame) == null;
  }

  @Nullable Object value(ExprEvaluator expr, BoundQuery binding) {
    frame.arguments = binding.arguments;
    return expr.value(frame);
  }

  Map<String, @Nullable Object> row(BoundQuery binding) {
    bind(binding);
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < outputs.size(); i++) {
      row.put(plan.outputs().get(i).name(), DplValueConverter.json(outputs.get(i).value(frame)));
    }
    return row;
  }

  /** Evaluates an expression that reads one relation and no clock. Overwrites the loaded row. */
  @Nullable Object value(
      ExprEvaluator expr, int side, WatchedSubject subject, @Nullable Object[] arguments) {
    fill(side, subject, subject.time);
    frame.arguments = arguments;
    return expr.value(frame);
  }

  /** Evaluates a window aggregate's argument on one reading. */
  @Nullable Object sample(int window, String id, long time, ItemValues items) {
    int side = plan.windows().get(window).relation();
    reading.rows[side] =
        DplValueConverter.row(layout.relation(side), id, EpochMicros.toInstant(time), items, false);
    return samplers.get(window).value(reading);
  }

  private void bind(BoundQuery binding) {
    frame.arguments = binding.arguments;
    if (related != null && foldedFor != binding) {
      fold(subject -> true);
      foldedFor = binding;
    }
  }

  /** Computes the aggregates over the loaded row's members. */
  private void fold(Predicate<WatchedSubject> counted) {
    List<StandingPlan.FoldedAggregate> planned = layout.standing.aggregates();
    List<RunningAggregate> totals =
        planned.stream().map(it -> new RunningAggregate(it.call())).toList();
    memberTests.forEach(
        (relation, test) -> {
          for (WatchedSubject subject :
              Objects.requireNonNull(related).near(Objects.requireNonNull(focused), relation)) {
            load(relation, subject, focusedAt);
            boolean member = test.holds(frame) && counted.test(subject);
            for (int i = 0; member && i < totals.size(); i++) {
              Object value =
                  planned.get(i).relation() == relation ? aggregated.get(i).value(frame) : null;
              if (value != null) {
                totals.get(i).accumulate(value, 1);
              }
            }
          }
        });
    Arrays.setAll(frame.aggregates, i -> totals.get(i).value());
  }

  private static @Nullable Point lineStart(WatchedSubject subject) {
    EngineCheckpoint.Fix start = subject.status.lineStart();
    return start == null ? null : start.point();
  }

  private void fill(int side, WatchedSubject subject, long now) {
    @Nullable Object[] row = frame.rows[side];
    for (int i = 0; i < row.length; i++) {
      Field field = fields[side][i];
      row[i] =
          switch (field.origin()) {
            case ITEM -> subject.read(layout.slotOfField[side][i], field.type());
            case PREVIOUS -> lineStart(subject);
            case ID -> subject.name;
            case TIME -> EpochMicros.toInstant(subject.shownTime());
            case STALE ->
                subject.traits.fresh() != OutageAwareClock.NEVER
                    && Math.max(now, subject.clock(hub)) - subject.heard() > subject.traits.fresh();
            case SOURCE, OUTPUT -> throw new IllegalArgumentException("Only SQL reads " + field);
          };
    }
  }
}
