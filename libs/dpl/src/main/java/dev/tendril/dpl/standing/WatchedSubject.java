package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import dev.tendril.model.RelayMetadata;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The engine's mutable copy of a subject's state, with only the items that the plan reads, each at
 * an index called its slot. It is compact, because memory access dominates an update's cost.
 */
final class WatchedSubject {
  /** Caches an item's polygon, so that it is parsed only once after each change. */
  private record ParsedPolygon(Object item, @Nullable Polygon polygon) {}

  /** Stored for a 0,0 position (no GPS fix) with no earlier fix, so that it is unreadable. */
  static final String NO_FIX = "0,0";

  /** A text of up to so many characters is usually a name, which many subjects have in common. */
  static final int SHORT_TEXT = 24;

  private static final SubjectMatchState[] NO_MATCHES = {};

  SubjectId id;

  /** The id without its type, copied here to save a pointer dereference. */
  final String name;

  /** The name packed by {@link SubjectIdPacker}, so that a lookup need not read the string. */
  final long nameStart;

  final long nameEnd;
  final int hash;
  @Nullable WatchedSubject nextInTable;
  SubjectTypeSettings traits;

  /** False for a subscriber's own subject before its first reading, and for a removed subject. */
  boolean present;

  boolean outOfService;

  /**
   * Whether the subject is free of doubts, so that a precise reading leaves its status as it is.
   */
  boolean ordinary;

  final SubjectStatus status = new SubjectStatus(this);

  /** The accuracy in metres of the position in {@code status.accuracySlot}; 0 if none. */
  float accuracy;

  long time;
  long received;
  private final @Nullable Object[] values;

  /**
   * The slot of the one point that is stored inline as {@link #lat} and {@link #lon}. A Point
   * object would add garbage collection work and a cache miss to each test.
   */
  private short placeSlot = SubjectValueLayout.NONE;

  private double lat;
  private double lon;

  /** The time of each value; null while all are as new as the subject. */
  private long @Nullable [] times;

  /** When the newest reading arrived, on the engine's clock, which stops during outages. */
  long anchor;

  /** How long an outage delayed the newest reading, in microseconds. */
  long heldUp;

  /** Its number in the {@link SourceGroupTable}. One byte is all that this object has spare. */
  byte sourceGroup = SourceGroupTable.ANY;

  boolean settled = true;
  boolean unsaved;

  /** The parameter sets of the subscriptions whose Self is this subject; null if none. */
  @Nullable List<BoundQuery> bindings;

  /** The matches that include this subject; null if none, which is usual. */
  SubjectMatchState @Nullable [] matches;

  int matchCount;

  @Nullable SlidingWindowSet windows;

  /** Which readings agents withhold or evaluate for this subject; null if none. */
  @Nullable SubjectRelayState custody;

  /** The subject's point and disc ids in the spatial index, or {@link SpatialGrid#NONE}. */
  int dot;

  int disc;

  /** The disc's radius in metres, rounded up. A float keeps this object within 152 bytes. */
  float radius;

  WatchedSubject(SubjectId id, SubjectTypeSettings traits, int slots) {
    this.id = id;
    this.traits = traits;
    name = id.id();
    hash = id.hashCode();
    nameStart = SubjectIdPacker.start(name);
    nameEnd = SubjectIdPacker.end(name);
    values = new Object[slots];
  }

  /** Applies a reading, and returns whether it is the subject's newest. */
  boolean add(long at, long arrival, ItemValues reading, SubjectValueLayout layout) {
    String[] items = layout.items;
    boolean newest = !present || at >= time;
    boolean mixed = false;
    for (int slot = 0; slot < items.length; slot++) {
      Object value = reading.get(items[slot]);
      if (PositionAccuracy.isZero(value) && layout.isPosition(slot)) {
        // 0,0 means no GPS fix: the last real position is kept, and goes stale as usual.
        value = has(slot) ? null : NO_FIX;
      }
      if (slot == layout.trackSlot && value != null && has(slot)) {
        noteLineStart(slot, value, PositionAccuracy.accuracy(reading, items[slot]), at);
      }
      if (value != null && (newest || !has(slot) || at >= timeOf(slot))) {
        if (layout.isPosition(slot)) {
          double metres = PositionAccuracy.accuracy(reading, items[slot]);
          if (layout.needsSecondReading) {
            noteJump(slot, value, metres, at);
          }
          setAccuracy(slot, metres);
        }
        if (times != null || !newest) {
          ownTimes()[slot] = at;
        }
        put(slot, value);
      } else if (has(slot) && newest && times == null) {
        // Items now differ in age. The slots before this one have just got this reading's time.
        Arrays.fill(ownTimes(), 0, slot, at);
      }
      mixed |= value == null && has(slot);
    }
    if (newest) {
      if (times != null && !mixed) {
        times = null;
      }
      time = at;
      received = arrival;
      present = true;
    }
    if (traits.isSignOfLife(reading)) {
      if (!traits.statics().isEmpty()) {
        setHeard(Math.max(heard(), at));
      }
      outOfService = outOfService && at <= status.rare().outOfServiceSince;
    }
    return newest;
  }

  /** Takes on the state of a shared subject, except for the doubts that the plan does not track. */
  void copyFrom(WatchedSubject original, SubjectValueLayout layout) {
    // Only the original is checkpointed, so the copy must never be queued for saving.
    unsaved = true;
    present = original.present;
    outOfService = original.outOfService;
    time = original.time;
    received = original.received;
    anchor = original.anchor;
    heldUp = original.heldUp;
    sourceGroup = original.sourceGroup;
    System.arraycopy(original.values, 0, values, 0, values.length);
    placeSlot = original.placeSlot;
    lat = original.lat;
    lon = original.lon;
    times = original.times == null ? null : original.times.clone();
    setHeard(original.heard());
    status.accuracySlot = original.status.accuracySlot;
    accuracy =
        original.accuracy > 0 && layout.isPosition(status.accuracySlot) ? original.accuracy : 0;
    SuspectPositionJump jump = layout.needsSecondReading ? original.status.jump() : null;
    status.setJump(jump != null && layout.isPosition(jump.slot()) ? jump : null);
  }

  /** Estimates the bytes that long values and window samples add to the usual size of a subject. */
  int extraBytes() {
    long bytes = windows == null ? 0 : windows.footprint();
    for (Object value : values) {
      if (value instanceof ParsedPolygon parsed) {
        bytes += 4L * ItemValues.footprint(parsed.item);
      } else if (value instanceof String text
          ? text.length() > SHORT_TEXT
          : value instanceof Map || value instanceof List) {
        bytes += ItemValues.footprint(value);
      }
    }
    return (int) Math.min(bytes, Integer.MAX_VALUE);
  }

  /** Dates the subject and all its values to this time. */
  void setTime(long newest) {
    time = newest;
    times = null;
  }

  void setTime(int slot, long older) {
    ownTimes()[slot] = older;
  }

  void clear() {
    present = false;
    outOfService = false;
    accuracy = 0;
    sourceGroup = SourceGroupTable.ANY;
    status.setLineStart(null);
    status.setJump(null);
    setHeard(-NEVER);
    placeSlot = SubjectValueLayout.NONE;
    Arrays.fill(values, null);
    times = null;
  }

  /** Returns a copy, because updating a match may remove it from the array. */
  SubjectMatchState[] copyOfMatches() {
    return matches == null ? NO_MATCHES : Arrays.copyOf(matches, matchCount);
  }

  boolean isNamed(String other) {
    return nameStart == SubjectIdPacker.TOO_LONG
        ? name.equals(other)
        : nameStart == SubjectIdPacker.start(other) && nameEnd == SubjectIdPacker.end(other);
  }

  /** Whether agents have already evaluated the newest reading for this subscription. */
  boolean evaluatedFor(LiveSubscription watch) {
    List<String> evaluated = custody == null ? null : custody.evaluated();
    return evaluated != null && evaluated.contains(RelayMetadata.tag(watch.id));
  }

  boolean fits(int side) {
    return (traits.sides() & 1 << side) != 0;
  }

  /** The subject's own time: its newest reading's time plus the silence since, less outages. */
  long clock(OutageAwareClock hub) {
    return time + Math.max(0, hub.healthy(this) - anchor);
  }

  /** The wall-clock time up to which the hub is sure that no newer reading was sent. */
  long witnessed(OutageAwareClock hub) {
    return received - heldUp + Math.max(0, hub.healthy(this) - anchor);
  }

  /**
   * Whether the hub was down or lagging between the newest reading and this time. An imported file
   * never looks like an outage, because its times lie before their arrival.
   */
  boolean outageBefore(long later, OutageAwareClock hub) {
    // If the newest reading arrived after that time, the device buffered, so there is no gap.
    return later > witnessed(hub) + OutageAwareClock.LONGEST_TICK
        && later > received - OutageAwareClock.LONGEST_TICK;
  }

  /** Converts a time on the subject's own {@link #clock} to a time on the engine's clock. */
  long due(long ownTime, OutageAwareClock hub) {
    return ownTime - time + anchor + hub.groups.pausedMicros(sourceGroup);
  }

  boolean inService() {
    return present && !outOfService;
  }

  /** The time of the newest reading with a non-static value; far in the past if there is none. */
  long heard() {
    return traits.statics().isEmpty() ? time : status.rare().heard;
  }

  void setHeard(long heard) {
    if (!traits.statics().isEmpty()) {
      status.rare().heard = heard;
    }
  }

  /** The value of the {@code time} column: {@link #heard}, or else the newest reading's time. */
  long shownTime() {
    return heard() == -NEVER ? time : heard();
  }

  /** Whether an agent may be holding back a newer value of any item at all. */
  boolean hasHolds() {
    return custody != null && !custody.held().isEmpty();
  }

  /** Whether an agent may be holding back a newer value of any item that the plan reads. */
  boolean isHeld() {
    return custody != null && status.rare().heldSlots != null;
  }

  boolean isHeld(int slot) {
    BitSet held = custody == null ? null : status.rare().heldSlots;
    return held != null && held.get(slot);
  }

  /** The last time at which all these items are fresh. */
  long freshUntil(int[] slots) {
    long until = NEVER;
    if (traits.fresh() != NEVER) {
      for (int slot : slots) {
        until = Math.min(until, freshUntil(slot));
      }
    }
    return until;
  }

  long freshUntil(int slot) {
    return goodUntil(slot, traits.fresh());
  }

  /** The last time at which the item is recent enough to support an all-clear. */
  long trustedUntil(int slot) {
    return goodUntil(slot, traits.trust());
  }

  /** In metres; 0 for a position that came with no accuracy, and for any other item. */
  double accuracyOf(int slot) {
    return accuracy > 0 && status.accuracySlot == slot ? accuracy : 0;
  }

  void setAccuracy(int slot, double metres) {
    if (metres > 0) {
      accuracy = (float) metres;
      status.accuracySlot = (short) slot;
    } else if (accuracyOf(slot) > 0) {
      accuracy = 0;
    }
  }

  @Nullable Object value(int slot) {
    if (slot == placeSlot) {
      return new Point(lat, lon);
    }
    return values[slot] instanceof ParsedPolygon parsed ? parsed.item : values[slot];
  }

  /** The item as a value of this type; null if it is absent or unreadable. */
  @Nullable Object read(int slot, DplType type) {
    if (type != DplType.POLYGON) {
      return DplValueConverter.narrow(type, value(slot));
    }
    Object item = values[slot];
    if (item != null && !(item instanceof ParsedPolygon)) {
      values[slot] = new ParsedPolygon(item, (Polygon) DplValueConverter.narrow(type, item));
    }
    return values[slot] instanceof ParsedPolygon parsed ? parsed.polygon : null;
  }

  boolean isReadable(int slot, DplType type) {
    return (slot == placeSlot && type == DplType.POINT) || read(slot, type) != null;
  }

  boolean has(int slot) {
    return slot == placeSlot || values[slot] != null;
  }

  /** Whether the newest reading gave every value that is not static. */
  boolean hasOnlyNewestValues() {
    for (int slot = 0; slot < values.length; slot++) {
      if (has(slot) && timeOf(slot) < time && !traits.staticSlots().get(slot)) {
        return false;
      }
    }
    return true;
  }

  /** Loads the whole object into the CPU cache, by reading fields spread across it. */
  long touch() {
    return hash + time + Double.doubleToRawLongBits(lon) + dot + (custody == null ? 0 : 1);
  }

  /** Keeps the second newest position. Call it before storing the new one. */
  private void noteLineStart(int slot, Object value, double metres, long at) {
    EngineCheckpoint.Fix last = fix(slot);
    if (last != null && at > last.time()) {
      status.setLineStart(last);
    } else if (value instanceof Point late) {
      offerLineStart(slot, new EngineCheckpoint.Fix(late, metres, at));
    }
  }

  /** Keeps the position if it is the newest that is known from before the one in the slot. */
  void offerLineStart(int slot, EngineCheckpoint.Fix earlier) {
    EngineCheckpoint.Fix start = status.lineStart();
    if (has(slot)
        && earlier.time() < timeOf(slot)
        && (start == null || earlier.time() >= start.time())) {
      status.setLineStart(earlier);
    }
  }

  /** The position in the slot; null if it has none. */
  EngineCheckpoint.@Nullable Fix fix(int slot) {
    return value(slot) instanceof Point at
        ? new EngineCheckpoint.Fix(at, accuracyOf(slot), timeOf(slot))
        : null;
  }

  /** Records a suspicious position jump. Call it before storing the new position. */
  private void noteJump(int slot, Object value, double metres, long at) {
    // Only a later reading confirms an earlier jump; a resent one does not.
    if (!ordinary && at > timeOf(slot)) {
      forgetJump(slot);
    }
    // While an agent withholds readings, a long move is normal: it did not send the steps.
    if (value instanceof Point to
        && value(slot) instanceof Point from
        && SuspectPositionJump.between(from, accuracyOf(slot), to, metres)
        && trustedUntil(slot) != NEVER
        && !isHeld(slot)
        && status.jump() == null) {
      status.setJump(
          new SuspectPositionJump(slot, from, accuracyOf(slot), trustedUntil(slot), false));
      ordinary = false;
    }
  }

  void forgetJump(int slot) {
    if (status.jump() != null && status.jump().slot() == slot) {
      status.setJump(null);
    }
  }

  void put(int slot, @Nullable Object value) {
    if (value instanceof Point point
        && (placeSlot == slot || placeSlot == SubjectValueLayout.NONE)) {
      if (placeSlot != slot) {
        placeSlot = (short) slot;
        values[slot] = null;
      }
      lat = point.lat();
      lon = point.lon();
    } else if (!(values[slot] instanceof ParsedPolygon parsed && parsed.item.equals(value))) {
      placeSlot = placeSlot == slot ? SubjectValueLayout.NONE : placeSlot;
      values[slot] = value;
    }
  }

  /** When an item expires: never if absent or static, and later if an agent withholds updates. */
  private long goodUntil(int slot, long span) {
    return span == NEVER || !has(slot) || traits.staticSlots().get(slot)
        ? NEVER
        : timeOf(slot) + span + (isHeld(slot) ? WithheldDataRowFinder.HEARTBEAT : 0);
  }

  long timeOf(int slot) {
    return times == null ? time : times[slot];
  }

  private long[] ownTimes() {
    if (times == null) {
      times = new long[values.length];
      Arrays.fill(times, time);
    }
    return times;
  }
}
