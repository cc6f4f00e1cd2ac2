package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.UncertainCondition;
import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PlanRelation.FieldOrigin;
import dev.tendril.dpl.plan.PolygonJoin;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maps the items that a plan reads to slots in each subject's value array. A "side" is one of the
 * plan's one or two relations; an item that both sides read has one slot.
 */
final class SubjectValueLayout {
  static final int NONE = -1;

  final QueryPlan plan;
  final int sides;

  /** The first side that is {@code Self} (the subscriber's own subject), or {@link #NONE}. */
  final int selfSide;

  final boolean bothSelf;

  /** The name of the item in each slot. */
  final String[] items;

  /** The slot of each field, by side and field; {@link #NONE} for a built-in column. */
  final int[][] slotOfField;

  /** By side, the slots of all its items. */
  final int[][] slotsRead;

  /** By side, the slots of its points. */
  final int[][] pointSlots;

  /** By side, the item fields that WHERE reads, and their slots. */
  final int[][] fieldsTested;

  final int[][] slotsTested;

  /** By side, the item fields of the conditions that read both sides. */
  final int[][] fieldsJoined;

  /** The joins that a spatial index can serve. If the query has both, the distance join is used. */
  final @Nullable DistanceJoin proximity;

  final @Nullable PolygonJoin containment;

  /**
   * Whether the query has {@code CLEAR AFTER}, so that a second reading must confirm a position.
   */
  final boolean needsSecondReading;

  private final DplType[][] types;

  /** By slot, whether WHERE reads it as a point. */
  private final boolean[] positions;

  /**
   * Takes the items that must have the first slots, so that plans which share subjects agree on
   * them.
   */
  SubjectValueLayout(QueryPlan plan, List<String> sharedItems) {
    this.plan = plan;
    sides = plan.relations().size();
    selfSide = IntStream.range(0, sides).filter(this::isSelf).findFirst().orElse(NONE);
    bothSelf = sides == 2 && isSelf(0) && isSelf(1);
    needsSecondReading = plan.timing().clearAfter() != null;
    slotOfField = new int[sides][];
    slotsRead = new int[sides][];
    List<String> names = new ArrayList<>(sharedItems);
    for (int side = 0; side < sides; side++) {
      slotOfField[side] =
          relation(side).fields().stream()
              .mapToInt(it -> it.origin() == FieldOrigin.ITEM ? slot(it.name(), names) : NONE)
              .toArray();
      slotsRead[side] = Arrays.stream(slotOfField[side]).filter(slot -> slot != NONE).toArray();
    }
    items = names.toArray(String[]::new);
    proximity = DistanceJoin.firstIn(plan).orElse(null);
    containment =
        plan.where().stream().flatMap(it -> PolygonJoin.of(it).stream()).findFirst().orElse(null);
    types = new DplType[sides][];
    pointSlots = new int[sides][];
    fieldsTested = new int[sides][];
    slotsTested = new int[sides][];
    fieldsJoined = new int[sides][];
    positions = new boolean[items.length];
    List<Expr> joins = plan.where().stream().filter(this::readsBothSides).toList();
    for (int side = 0; side < sides; side++) {
      DplType[] own =
          relation(side).fields().stream().map(PlanRelation.Field::type).toArray(DplType[]::new);
      int[] slots = slotOfField[side];
      types[side] = own;
      IntStream points = IntStream.range(0, own.length).filter(i -> own[i] == DplType.POINT);
      pointSlots[side] = points.map(i -> slots[i]).toArray();
      fieldsTested[side] = itemFields(plan.where(), side);
      slotsTested[side] = Arrays.stream(fieldsTested[side]).map(i -> slots[i]).toArray();
      fieldsJoined[side] = itemFields(joins, side);
      for (int field : fieldsTested[side]) {
        positions[slots[field]] |= own[field] == DplType.POINT;
      }
    }
  }

  int slotOf(Expr.Column column) {
    return slotOfField[column.relation()][column.slot()];
  }

  /** The slot of an item that WHERE reads as a position, or {@link #NONE}. */
  int positionSlot(String item) {
    IntStream slots = IntStream.range(0, items.length).filter(this::isPosition);
    return slots.filter(slot -> items[slot].equalsIgnoreCase(item)).findFirst().orElse(NONE);
  }

  DplType typeOf(int side, int field) {
    return types[side][field];
  }

  boolean isPosition(int slot) {
    return positions[slot];
  }

  boolean isSingleWithoutSelf() {
    return sides == 1 && selfSide == NONE;
  }

  /** Whether the plan reads this slot. A plan that shares subjects with others may not. */
  boolean reads(int slot) {
    return Arrays.stream(slotsRead).flatMapToInt(Arrays::stream).anyMatch(read -> read == slot);
  }

  boolean isSpatial() {
    return proximity != null || containment != null;
  }

  /** Whether WHERE reads a polygon of this side, and no position. */
  boolean isZone(int side) {
    return Arrays.stream(fieldsTested[side]).anyMatch(it -> typeOf(side, it) == DplType.POLYGON)
        && Arrays.stream(slotsTested[side]).noneMatch(this::isPosition);
  }

  /** Whether WHERE reads this side's {@code time} or {@code stale}. */
  boolean testsClock(int side) {
    return columns(plan.where(), side).map(plan::field).anyMatch(PlanRelation.Field::isClock);
  }

  /** Whether Self has sent a value that the plan reads; a position, if the plan reads any. */
  boolean hasUsableValue(WatchedSubject self) {
    int[] points = pointSlots[selfSide];
    for (int slot : points) {
      if (self.isReadable(slot, DplType.POINT)) {
        return true;
      }
    }
    int[] read = slotsRead[selfSide];
    return points.length == 0
        && self.present
        && (read.length == 0 || Arrays.stream(read).anyMatch(self::has));
  }

  PlanRelation relation(int side) {
    return plan.relations().get(side);
  }

  boolean isSelf(int side) {
    return relation(side).self();
  }

  /** Whether the expression reads {@code NOW()} or {@code stale}, and so changes with time. */
  boolean followsClock(Expr expr) {
    return expr.uses(DplOp.NOW)
        || expr.columns().anyMatch(column -> plan.field(column).origin() == FieldOrigin.STALE);
  }

  boolean readsBothSides(Expr condition) {
    return UncertainCondition.columns(plan, condition).map(Expr.Column::relation).distinct().count()
        > 1;
  }

  private Stream<Expr.Column> columns(List<Expr> conditions, int side) {
    return conditions.stream()
        .flatMap(condition -> UncertainCondition.columns(plan, condition))
        .filter(column -> column.relation() == side);
  }

  private int[] itemFields(List<Expr> conditions, int side) {
    var itemColumns = columns(conditions, side).filter(column -> slotOf(column) != NONE);
    return itemColumns.mapToInt(Expr.Column::slot).distinct().toArray();
  }

  private static int slot(String name, List<String> names) {
    for (int slot = 0; slot < names.size(); slot++) {
      if (NameRules.fold(names.get(slot)).equals(NameRules.fold(name))) {
        return slot;
      }
    }
    names.add(name);
    return names.size() - 1;
  }
}
