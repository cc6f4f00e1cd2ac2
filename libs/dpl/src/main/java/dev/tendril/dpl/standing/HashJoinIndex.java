package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.IndexedJoin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds candidates for joins on {@code a.x = b.y}. Without such a condition, all are returned. */
final class HashJoinIndex implements JoinIndex {
  private static final Object[] NO_ARGUMENTS = {};

  private static final class Side {
    final List<ExprEvaluator> keyParts = new ArrayList<>();
    final Map<WatchedSubject, List<Object>> keys = new HashMap<>();
    final Map<List<Object>, Set<WatchedSubject>> members = new HashMap<>();
  }

  private final List<Side> sides = List.of(new Side(), new Side());
  private final int[] relations;
  private final BoundQueryPool bindings;
  private final PlanEvaluator evaluator;

  HashJoinIndex(
      SubjectValueLayout layout,
      int earlier,
      int later,
      BoundQueryPool bindings,
      PlanEvaluator evaluator) {
    this.bindings = bindings;
    this.evaluator = evaluator;
    relations = new int[] {earlier, later};
    for (Expr condition : layout.standing.conditionsOn(later)) {
      IndexedJoin join = IndexedJoin.of(layout.plan, condition).orElse(null);
      if (join != null
          && join.kind() == IndexedJoin.Kind.EQUALITY
          && join.reads(earlier)
          && join.opposite(earlier) == later) {
        sides.get(0).keyParts.add(ExprEvaluator.of(join.on(earlier)));
        sides.get(1).keyParts.add(ExprEvaluator.of(join.on(later)));
      }
    }
  }

  @Override
  public void moved(WatchedSubject subject) {
    for (int index = 0; relations[0] != relations[1] && index < 2; index++) {
      Side side = sides.get(index);
      List<Object> key = bindings.isOnSide(subject, relations[index]) ? key(subject, index) : null;
      List<Object> old = key == null ? side.keys.remove(subject) : side.keys.put(subject, key);
      if (old != null && !old.equals(key)) {
        side.members.computeIfPresent(
            old, (same, members) -> members.remove(subject) && members.isEmpty() ? null : members);
      }
      if (key != null) {
        side.members.computeIfAbsent(key, same -> new HashSet<>()).add(subject);
      }
    }
  }

  @Override
  public void collect(WatchedSubject subject, int relation, List<WatchedSubject> found) {
    int side = relation == relations[0] ? 0 : 1;
    List<Object> key = sides.get(side).keys.get(subject);
    if (key != null) {
      found.addAll(sides.get(1 - side).members.getOrDefault(key, Set.of()));
    }
  }

  /** Returns the join key; null if any part is NULL, which equals nothing. */
  private @Nullable List<Object> key(WatchedSubject subject, int side) {
    List<Object> key = new ArrayList<>();
    for (ExprEvaluator part : sides.get(side).keyParts) {
      Object value = evaluator.value(part, relations[side], subject, NO_ARGUMENTS);
      if (value == null) {
        return null;
      }
      key.add(value);
    }
    return key;
  }
}
