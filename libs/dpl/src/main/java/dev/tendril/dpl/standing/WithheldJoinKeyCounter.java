package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.model.SubjectRelayState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts the subjects whose join key or range an agent is withholding, so that no index can find
 * their rows. A verdict (a subscription's overall state) checks groups of them, not each subject.
 */
final class WithheldJoinKeyCounter {

  /** Subjects of one type and relation whose agents report the same filters as decided. */
  private record Group(SubjectTypeSettings traits, int side, Set<String> decided) {}

  private final BoundQueryPool bindings;
  private final WithheldDataRowFinder heldRows;
  private final int[][] keySlots;
  private final Map<WatchedSubject, List<Group>> groupsBySubject = new HashMap<>();
  private final Map<Group, Integer> sizes = new LinkedHashMap<>();

  WithheldJoinKeyCounter(
      SubjectValueLayout layout, BoundQueryPool bindings, WithheldDataRowFinder heldRows) {
    this.bindings = bindings;
    this.heldRows = heldRows;
    keySlots = new int[layout.paired][];
    Arrays.setAll(keySlots, side -> keySlots(layout, side));
  }

  /** Recounts the subject, and returns whether any verdict may have changed. */
  boolean review(WatchedSubject subject) {
    SubjectRelayState custody = subject.custody;
    if (custody == null && sizes.isEmpty()) {
      return false;
    }
    List<Group> groups = custody == null ? List.of() : groups(subject, custody);
    List<Group> before =
        groups.isEmpty() ? groupsBySubject.remove(subject) : groupsBySubject.put(subject, groups);
    boolean changed = false;
    for (Group group : groups) {
      changed |= sizes.merge(group, 1, Integer::sum) == 1;
    }
    for (Group group : before == null ? List.<Group>of() : before) {
      changed |= sizes.computeIfPresent(group, (same, size) -> size == 1 ? null : size - 1) == null;
    }
    return changed;
  }

  /** The type of a counted subject that this subscriber's filter may accept; null if none. */
  @Nullable SubjectTypeSettings example(BoundQuery binding) {
    for (Group group : sizes.keySet()) {
      if (!group.decided.contains(heldRows.filterKey(binding, group.side))) {
        return group.traits;
      }
    }
    return null;
  }

  private List<Group> groups(WatchedSubject subject, SubjectRelayState custody) {
    List<Group> groups = new ArrayList<>();
    for (int side = 0; side < keySlots.length; side++) {
      if (bindings.isOnSide(subject, side)
          && Arrays.stream(keySlots[side]).anyMatch(subject::isHeld)) {
        Set<String> decided = new HashSet<>();
        custody.held().forEach(held -> decided.addAll(held.hold().decided()));
        groups.add(new Group(subject.traits, side, decided));
      }
    }
    return groups;
  }

  private static int[] keySlots(SubjectValueLayout layout, int side) {
    if (layout.isSelf(side)) {
      return new int[0];
    }
    IntStream fields = Arrays.stream(layout.fieldsJoined[side]);
    DistanceJoin proximity = layout.proximity;
    if (proximity != null) {
      // Withheld positions are handled elsewhere, so keep only the items that the range reads.
      var own = proximity.bound().columns().filter(it -> it.relation() == side);
      fields = fields.filter(own.map(Expr.Column::slot).toList()::contains);
    }
    fields = fields.filter(field -> layout.typeOf(side, field) != DplType.POINT);
    return fields.map(field -> layout.slotOfField[side][field]).toArray();
  }
}
