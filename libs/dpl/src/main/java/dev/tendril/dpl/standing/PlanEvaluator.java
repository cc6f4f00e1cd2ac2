package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.PlanRelation.Field;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  PlanEvaluator(SubjectValueLayout layout, OutageAwareClock hub) {
    this.layout = layout;
    this.hub = hub;
    plan = layout.plan;
    where = ExprEvaluator.all(plan.where());
    outputs = plan.outputs().stream().map(output -> ExprEvaluator.of(output.value())).toList();
    samplers =
        plan.windows().stream().map(it -> ExprEvaluator.of(it.aggregate().argument())).toList();
    usesNow =
        Stream.concat(plan.where().stream(), plan.outputs().stream().map(QueryPlan.Output::value))
            .anyMatch(expr -> expr.uses(DplOp.NOW));
    frame = new EvalContext(layout.sides);
    frame.windows = new Object[plan.windows().size()];
    reading = new EvalContext(layout.sides);
    fields = new Field[layout.sides][];
    for (int side = 0; side < layout.sides; side++) {
      fields[side] = layout.relation(side).fields().toArray(Field[]::new);
      frame.rows[side] = new Object[fields[side].length];
    }
  }

  /** Loads these subjects, as of {@code now}, as the row for {@link #holds} and {@link #row}. */
  EvalContext focus(WatchedSubject first, WatchedSubject second, long now) {
    fill(0, first, now);
    if (layout.sides == 2) {
      fill(1, second, now);
    }
    if (usesNow) {
      frame.now = EpochMicros.toInstant(now);
    }
    for (int i = 0; i < frame.windows.length; i++) {
      SlidingWindowSet windows = (plan.windows().get(i).relation() == 0 ? first : second).windows;
      frame.windows[i] = windows == null ? null : windows.value(i);
    }
    return frame;
  }

  /** Loads the row and returns the shared context, which is valid until the next row is loaded. */
  EvalContext frame(SubjectPair pair, BoundQuery binding, long now) {
    focus(pair.first(), pair.second(), now);
    frame.arguments = binding.arguments;
    return frame;
  }

  boolean holds(BoundQuery binding) {
    frame.arguments = binding.arguments;
    return where.holds(frame);
  }

  /** Whether WHERE is NULL, rather than TRUE or FALSE. */
  boolean isNull(BoundQuery binding) {
    return value(where, binding) == null;
  }

  @Nullable Object value(ExprEvaluator expr, BoundQuery binding) {
    frame.arguments = binding.arguments;
    return expr.value(frame);
  }

  Map<String, @Nullable Object> row(BoundQuery binding) {
    frame.arguments = binding.arguments;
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

  private void fill(int side, WatchedSubject subject, long now) {
    @Nullable Object[] row = frame.rows[side];
    for (int i = 0; i < row.length; i++) {
      Field field = fields[side][i];
      row[i] =
          switch (field.origin()) {
            case ITEM -> subject.read(layout.slotOfField[side][i], field.type());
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
