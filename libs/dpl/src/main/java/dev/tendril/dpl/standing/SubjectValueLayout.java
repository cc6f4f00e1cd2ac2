package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.UncertainCondition;
import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.IndexedJoin;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PlanRelation.FieldOrigin;
import dev.tendril.dpl.plan.PolygonJoin;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.StandingPlan;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maps the items that a plan reads to slots in each subject's value array. A "side" is one of the
 * plan's relations; an item that several read has one slot. The engine joins the first one or two,
 * and looks up the related subjects of any others.
 */
final class SubjectValueLayout {
  static final int NONE = -1;

  final QueryPlan plan;
  final StandingPlan standing;

  /** How many subjects a row has. */
  final int sides;

  /** How many sides come before the related ones. */
  final int paired;

  final int relations;

  /** Whether the query has EXISTS or groups, whose relations give a row no subject. */
  final boolean folds;

  /** Every expression on which a match depends. */
  final List<Expr> tested;

  /** The slot of the position that CROSSES reads, or {@link #NONE}. */
  final int trackSlot;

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
  SubjectValueLayout(QueryPlan query, List<String> sharedItems) {
    standing = StandingPlan.of(query);
    plan = standing.plan();
    sides = standing.sides();
    paired = Math.min(sides, 2);
    relations = plan.relations().size();
    folds = relations > sides;
    tested = standing.tested();
    selfSide = IntStream.range(0, sides).filter(this::isSelf).findFirst().orElse(NONE);
    bothSelf = paired == 2 && isSelf(0) && isSelf(1);
    needsSecondReading = plan.timing().clearAfter() != null;
    slotOfField = new int[relations][];
    slotsRead = new int[relations][];
    List<String> names = new ArrayList<>(sharedItems);
    for (int side = 0; side < relations; side++) {
      slotOfField[side] =
          relation(side).fields().stream()
              .mapToInt(it -> it.origin() == FieldOrigin.ITEM ? slot(it.name(), names) : NONE)
              .toArray();
      slotsRead[side] = Arrays.stream(slotOfField[side]).filter(slot -> slot != NONE).toArray();
    }
    items = names.toArray(String[]::new);
    trackSlot =
        plan.relations().stream()
            .flatMap(it -> it.fields().stream())
            .filter(it -> it.origin() == FieldOrigin.PREVIOUS)
            .mapToInt(it -> slot(it.name(), names))
            .findFirst()
            .orElse(NONE);
    List<Expr> ofPair =
        plan.where().stream()
            .filter(it -> it.columns().allMatch(each -> each.relation() < 2))
            .toList();
    proximity =
        ofPair.stream().flatMap(it -> DistanceJoin.of(it).stream()).findFirst().orElse(null);
    containment =
        ofPair.stream().flatMap(it -> PolygonJoin.of(it).stream()).findFirst().orElse(null);
    types = new DplType[relations][];
    pointSlots = new int[relations][];
    fieldsTested = new int[relations][];
    slotsTested = new int[relations][];
    fieldsJoined = new int[relations][];
    positions = new boolean[items.length];
    List<Expr> joins = tested.stream().filter(this::readsBothSides).toList();
    for (int side = 0; side < relations; side++) {
      DplType[] own =
          relation(side).fields().stream().map(PlanRelation.Field::type).toArray(DplType[]::new);
      int[] slots = slotOfField[side];
      types[side] = own;
      IntStream points =
          IntStream.range(0, own.length).filter(i -> own[i] == DplType.POINT && slots[i] != NONE);
      pointSlots[side] = points.map(i -> slots[i]).toArray();
      fieldsTested[side] = itemFields(tested, side);
      slotsTested[side] = Arrays.stream(fieldsTested[side]).map(i -> slots[i]).toArray();
      fieldsJoined[side] = itemFields(joins, side);
      for (int field : fieldsTested[side]) {
        positions[slots[field]] |= own[field] == DplType.POINT;
      }
    }
    if (trackSlot != NONE) {
      positions[trackSlot] = true;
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
    return relations == 1 && selfSide == NONE;
  }

  /** Whether the plan reads this slot. A plan that shares subjects with others may not. */
  boolean reads(int slot) {
    return Arrays.stream(slotsRead).flatMapToInt(Arrays::stream).anyMatch(read -> read == slot);
  }

  /** The best join of a side to one of the first two that come before it. */
  Optional<IndexedJoin> joinOf(int side) {
    return IndexedJoin.best(plan, standing.conditionsOn(side), side, Math.min(side, paired));
  }

  /** A row's subjects in the order of FROM. */
  List<SubjectId> idsOf(SubjectTuple row) {
    if (sides < 3) {
      return sides == 1 ? List.of(row.first().id) : List.of(row.first().id, row.second().id);
    }
    List<SubjectId> ids = new ArrayList<>(List.of(row.first().id, row.second().id));
    ids.add(standing.thirdInFrom(), row.third().id);
    return List.copyOf(ids);
  }

  /** Reorders a bit for each side into the order of FROM. */
  int inFromOrder(int bits) {
    if (sides < 3) {
      return bits;
    }
    int place = standing.thirdInFrom();
    int before = bits & 3 & ((1 << place) - 1);
    return before | ((bits >> 2) << place) | (((bits & 3) - before) << 1);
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
    return columns(tested, side).map(plan::field).anyMatch(PlanRelation.Field::isClock);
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

  /** Whether a value that the condition reads is there, but not of the kind that it needs. */
  boolean isUnreadable(WatchedSubject subject) {
    for (int side = 0; side < relations; side++) {
      if (subject.fits(side) && isUnreadable(subject, fieldsTested[side], side)) {
        return true;
      }
    }
    return false;
  }

  boolean isUnreadable(WatchedSubject subject, int[] fields, int side) {
    for (int field : fields) {
      int slot = slotOfField[side][field];
      if (subject.has(slot) && !subject.isReadable(slot, typeOf(side, field))) {
        return true;
      }
    }
    return false;
  }
}
