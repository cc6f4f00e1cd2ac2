package dev.tendril.dpl.pushdown;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.pushdown.PushdownPlannerInput.Subscriber;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the regions in which a distance join needs readings: a disc around each subject of the
 * other relation, whose radius is the query's range plus a margin.
 */
final class TaskRegionTracker {
  private static final Comparator<GeoDisc> BY_PLACE =
      Comparator.<GeoDisc>comparingDouble(it -> it.centre().lat())
          .thenComparingDouble(it -> it.centre().lon())
          .thenComparingDouble(GeoDisc::radius);

  /** The least that a region's radius adds for position accuracy, in metres. */
  private static final double LEAST_ALLOWANCE = 16;

  private static final double WIDEST_ALLOWANCE = 512;

  /** One subject's region. The allowance is the metres added for its position's accuracy. */
  private record Region(ApproximatePosition position, double allowance, GeoDisc disc) {}

  private final PlanRelation relation;
  private final int side;
  private final String item;
  private final ExprEvaluator range;
  private final TypeCatalog catalog;

  /** The query arguments in use, by Self subject; the key is null if the relation is not Self. */
  private final Map<@Nullable SubjectId, Set<List<@Nullable Object>>> arguments = new HashMap<>();

  private final Map<SubjectId, Region> regions = new HashMap<>();

  TaskRegionTracker(
      QueryPlan plan,
      int side,
      DistanceJoin near,
      TypeCatalog catalog,
      List<Subscriber> subscribers) {
    this.side = side;
    this.catalog = catalog;
    relation = plan.relations().get(side);
    item = new AgentSidePlan(plan, side).item(near);
    range = ExprEvaluator.of(near.bound());
    for (Subscriber subscriber : subscribers) {
      arguments
          .computeIfAbsent(relation.self() ? subscriber.self() : null, first -> new HashSet<>())
          .add(Arrays.asList(ParameterBinder.bind(plan, subscriber.params())));
    }
  }

  String type() {
    return Objects.requireNonNull(relation.type());
  }

  /** Copies the previous plan's regions, so that replanning does not move their centres. */
  void inherit(TaskRegionTracker older) {
    regions.putAll(older.regions);
  }

  /** Recomputes the subject's region, and reports the old and new discs if they differ. */
  void draw(SubjectId id, @Nullable SubjectState state, Instant now, Consumer<GeoDisc> changed) {
    Region before = regions.get(id);
    Region after = state == null ? null : region(state, before, now);
    regions.compute(id, (same, old) -> after);
    if (before != null && (after == null || !after.disc.equals(before.disc))) {
      changed.accept(before.disc);
    }
    if (after != null && (before == null || !after.disc.equals(before.disc))) {
      changed.accept(after.disc);
    }
  }

  void keepOnly(Set<SubjectId> subjects) {
    regions.keySet().retainAll(subjects);
  }

  /** Returns the regions in an agent's areas, sorted by position so as not to reveal whose. */
  List<GeoDisc> near(AgentSensorAreas coverage) {
    var discs = regions.values().stream().map(Region::disc);
    return discs.filter(coverage::meets).distinct().sorted(BY_PLACE).toList();
  }

  private @Nullable Region region(SubjectState state, @Nullable Region before, Instant now) {
    Set<List<@Nullable Object>> choices = arguments.get(relation.self() ? state.subject() : null);
    if (choices == null
        || !AgentReadingSendPlan.covers(relation, state.subject().type(), catalog)
        || !(state.values().get(item) instanceof Point point)) {
      return null;
    }
    if (PositionAccuracy.isZero(point)) {
      return before;
    }
    EvalContext frame = new EvalContext(2);
    frame.rows[side] =
        DplValueConverter.row(relation, state.subject().id(), state.time(), state.values(), false);
    double widest = 0;
    for (List<@Nullable Object> choice : choices) {
      frame.arguments = choice.toArray();
      if (range.value(frame) instanceof Double metres) {
        widest = Math.max(widest, metres);
      }
    }
    ApproximatePosition rough =
        before == null ? ApproximatePosition.at(point, now) : before.position.follow(point, now);
    double allowance =
        allowance(PositionAccuracy.accuracy(state, item), before == null ? 0 : before.allowance);
    double radius = Math.ceil(widest + rough.margin() + allowance);
    return new Region(rough, allowance, new GeoDisc(rough.centre(), radius));
  }

  /** Rounds accuracy up in big steps, or every GPS fix would change the region and resend it. */
  private static double allowance(double accuracy, double before) {
    if (accuracy <= before && (before <= LEAST_ALLOWANCE || accuracy > before / 4)) {
      return before;
    }
    double allowance = LEAST_ALLOWANCE;
    while (allowance < Math.min(accuracy, WIDEST_ALLOWANCE)) {
      allowance *= 2;
    }
    return allowance;
  }

  /**
   * A subject's position to within {@code margin} metres. The centre is updated once the subject
   * has moved a third of the margin, which leaves time for the update to reach the agents.
   */
  private record ApproximatePosition(Point centre, double margin, Instant since) {
    private static final double LEAST_MARGIN = 15;
    private static final double WIDEST_MARGIN = 500;

    /** The margin is the distance that the subject travels in this many seconds. */
    private static final double SECONDS = 10;

    static ApproximatePosition at(Point position, Instant now) {
      return new ApproximatePosition(DiscGeometry.rounded(position), LEAST_MARGIN, now);
    }

    ApproximatePosition follow(Point position, Instant now) {
      double moved = centre.distanceTo(position);
      double seconds = Math.max(1, Duration.between(since, now).toMillis() / 1e3);
      boolean slowed = margin > LEAST_MARGIN && seconds > 2 * SECONDS;
      if (moved <= margin / 3 && !slowed) {
        return this;
      }
      // The margin at most quadruples, so that one position jump is not taken for high speed.
      double wanted = Math.min(Math.ceil(moved / seconds * SECONDS), 4 * margin);
      double next = Math.max(LEAST_MARGIN, Math.min(WIDEST_MARGIN, wanted));
      return new ApproximatePosition(DiscGeometry.rounded(position), next, now);
    }
  }
}
