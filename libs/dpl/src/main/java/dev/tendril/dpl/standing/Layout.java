package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.Op;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.plan.Relation;
import dev.tendril.dpl.plan.Relation.Origin;
import dev.tendril.model.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where a subject keeps the items that a plan reads. The plan's one or two relations are its sides;
 * a subject that stands on both keeps each item once.
 */
final class Layout {
  static final int NONE = -1;

  final Plan plan;
  final int sides;

  /** The first side that is {@code Self}, or {@link #NONE}. */
  final int selfSide;

  final boolean bothSelf;

  /** The name of the item in each slot. */
  final String[] items;

  /** By side and field; {@link #NONE} for a built-in column. */
  final int[][] slotOfField;

  /** By side, the slots of all its items. */
  final int[][] slotsRead;

  Layout(Plan plan) {
    this.plan = plan;
    sides = plan.relations().size();
    selfSide = IntStream.range(0, sides).filter(this::isSelf).findFirst().orElse(NONE);
    bothSelf = sides == 2 && isSelf(0) && isSelf(1);
    slotOfField = new int[sides][];
    slotsRead = new int[sides][];
    List<String> names = new ArrayList<>();
    for (int side = 0; side < sides; side++) {
      slotOfField[side] =
          relation(side).fields().stream()
              .mapToInt(field -> field.origin() == Origin.ITEM ? slot(field.name(), names) : NONE)
              .toArray();
      slotsRead[side] = Arrays.stream(slotOfField[side]).filter(slot -> slot != NONE).toArray();
    }
    items = names.toArray(String[]::new);
  }

  Relation relation(int side) {
    return plan.relations().get(side);
  }

  boolean isSelf(int side) {
    return relation(side).self();
  }

  /** Whether the value can change with no reading, apart from windows. */
  boolean followsClock(Expr expr) {
    return expr.uses(Op.NOW)
        || expr.walk()
            .anyMatch(
                each -> each instanceof Expr.Column it && plan.field(it).origin() == Origin.STALE);
  }

  private static int slot(String name, List<String> names) {
    for (int slot = 0; slot < names.size(); slot++) {
      if (Names.fold(names.get(slot)).equals(Names.fold(name))) {
        return slot;
      }
    }
    names.add(name);
    return names.size() - 1;
  }
}
