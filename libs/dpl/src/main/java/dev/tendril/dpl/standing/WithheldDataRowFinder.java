package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.pushdown.AgentSidePlan;
import dev.tendril.dpl.pushdown.ReadingHoldBackGate;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectRelayState.HeldItems;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the result rows that cannot be decided because an agent holds back a subject's readings.
 * The agent's promise (a "hold") says that they fail a filter or stay in a disc (the "leash"),
 * which may not rule the row out. A "side" is one of the query's one or two relations.
 */
final class WithheldDataRowFinder {
  /** Microseconds that an undecided row waits for the readings before it gives {@code unknown}. */
  static final long WAIT_TIMEOUT = 2_000_000;

  /**
   * Extra microseconds that a subject under a hold stays fresh. Its agent sends a heartbeat within
   * this time, and ends the hold if the sensor falls silent.
   */
  static final long HEARTBEAT = TimeUnit.MICROSECONDS.convert(ReadingHoldBackGate.HEARTBEAT);

  /** Distance tolerance in metres; less than the gap that agents keep around a leash. */
  private static final double ROUNDING = 0.01;

  private final SubjectValueLayout layout;
  private final PositionBounds bounds;
  private final WatchedSubjectStore subjects;
  private final BoundQueryPool bindings;
  private final PlanEvaluator evaluator;
  private final JoinIndex joinIndex;
  private final List<AgentSidePlan> agentPlans;
  private final @Nullable ExprEvaluator range;
  private final int[] pointSlots = new int[2];
  private final List<WithheldPositionIndex> leashes =
      List.of(new WithheldPositionIndex(), new WithheldPositionIndex());
  private final Set<WatchedSubject> held = new HashSet<>();

  /** Caches each side's filter key, by the identity of the argument array that bindings share. */
  private final Map<@Nullable Object[], List<String>> keys = new WeakHashMap<>();

  private boolean any;

  WithheldDataRowFinder(
      SubjectValueLayout layout,
      WatchedSubjectStore subjects,
      BoundQueryPool bindings,
      PlanEvaluator evaluator,
      JoinIndex joinIndex) {
    this.layout = layout;
    bounds = new PositionBounds(layout);
    this.subjects = subjects;
    this.bindings = bindings;
    this.evaluator = evaluator;
    this.joinIndex = joinIndex;
    agentPlans =
        IntStream.range(0, layout.paired).mapToObj(i -> new AgentSidePlan(layout.plan, i)).toList();
    DistanceJoin proximity = layout.proximity;
    range = proximity == null ? null : ExprEvaluator.of(proximity.bound());
    if (proximity != null) {
      Arrays.setAll(pointSlots, side -> layout.slotOf(proximity.on(side)));
    }
  }

  /** Whether anything that the plan reads is held back. If not, callers skip the search. */
  boolean any() {
    return any;
  }

  /** Records the subject's holds. Call it after applying the values that came with them. */
  void mark(WatchedSubject subject, @Nullable SubjectRelayState custody) {
    subject.custody = custody;
    BitSet heldSlots = new BitSet();
    for (int slot = 0; custody != null && slot < layout.items.length; slot++) {
      heldSlots.set(slot, bounds.holdOn(subject, slot) != null && layout.reads(slot));
    }
    if (custody != null) {
      subject.status.rare().heldSlots = heldSlots.isEmpty() ? null : heldSlots;
    }
    if (subject.status.jump() != null && heldSlots.get(subject.status.jump().slot())) {
      // A hold confirms the new position: the agent would send any reading that contradicts it.
      subject.status.setJump(null);
    }
    boolean concerned = false;
    for (int side = 0; side < layout.paired; side++) {
      AgentSidePlan agentPlan = agentPlans.get(side);
      concerned |=
          subject.fits(side)
              && holds(subject).stream().anyMatch(it -> agentPlan.dependsOn(it.items()));
      if (range != null) {
        boolean leashed = subject.fits(side) && subject.isHeld(pointSlots[side]);
        leashes.get(side).put(subject, leashed ? joinedAt(subject, side) : null);
      }
    }
    if (concerned) {
      held.add(subject);
    } else {
      held.remove(subject);
    }
    any = !held.isEmpty();
  }

  /** Adds to the join's candidates those that may be in range given held-back positions. */
  void widen(WatchedSubject subject, int side, List<WatchedSubject> offered) {
    GeoDisc own = range == null ? null : joinedAt(subject, side);
    if (own == null) {
      return;
    }
    double reach = joinIndex.reach() + ROUNDING;
    Set<WatchedSubject> more = new LinkedHashSet<>();
    if (own.radius() == 0) {
      leashes.get(1 - side).collect(own.centre(), reach, more);
    } else {
      // A full scan: no index supports this search, but a held-back subject seldom changes.
      for (WatchedSubject other : subjects.all()) {
        GeoDisc theirs = other.fits(1 - side) ? joinedAt(other, 1 - side) : null;
        if (theirs != null && own.gapTo(theirs) <= reach) {
          more.add(other);
        }
      }
    }
    if (!more.isEmpty()) {
      offered.forEach(more::remove);
      more.stream().filter(other -> bindings.isOnSide(other, 1 - side)).forEach(offered::add);
    }
  }

  /** A bit for each side whose holds leave the evaluator's currently loaded row undecided. */
  int sides(BoundQuery binding, WatchedSubject first, WatchedSubject second) {
    int doubted = 0;
    for (int side = 0; side < layout.paired; side++) {
      AgentSidePlan agentPlan = agentPlans.get(side);
      for (HeldItems each : holds(side == 0 ? first : second)) {
        if (agentPlan.dependsOn(each.items())) {
          List<String> decided = each.hold().decided();
          String key = filterKey(binding, side);
          if (decided.contains(key)) {
            return 0;
          }
          if (!agentPlan.allowsSampling() || !decided.contains(AgentSidePlan.passing(key))) {
            doubted |= 1 << side;
          }
        }
      }
    }
    boolean tooFar = doubted != 0 && range != null && !withinRange(range, binding, first, second);
    return tooFar ? 0 : doubted;
  }

  private boolean withinRange(
      ExprEvaluator bound, BoundQuery binding, WatchedSubject first, WatchedSubject second) {
    GeoDisc one = joinedAt(first, 0);
    GeoDisc other = joinedAt(second, 1);
    return one != null
        && other != null
        && evaluator.value(bound, binding) instanceof Double metres
        && one.gapTo(other) <= metres + ROUNDING;
  }

  /** Whether a hold says that the subject's readings all fail its side's own conditions. */
  boolean failsFilter(BoundQuery binding, WatchedSubject subject, int side) {
    String key = filterKey(binding, side);
    return holds(subject).stream().anyMatch(each -> each.hold().decided().contains(key));
  }

  /** The key by which a hold identifies this side's filter. */
  String filterKey(BoundQuery binding, int side) {
    return keys.computeIfAbsent(binding.arguments, this::filterKeys).get(side);
  }

  private @Nullable GeoDisc joinedAt(WatchedSubject subject, int side) {
    return bounds.disc(subject, pointSlots[side]);
  }

  private List<String> filterKeys(@Nullable Object[] arguments) {
    return agentPlans.stream().map(agentPlan -> agentPlan.key(arguments)).toList();
  }

  static List<HeldItems> holds(WatchedSubject subject) {
    return subject.custody == null ? List.of() : subject.custody.held();
  }
}
