package dev.tendril.history.segments;

import com.google.common.collect.Comparators;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.columns.ItemArrayMap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Says which readings to read, and how. Each step returns a narrower copy. Names of types and items
 * must have their stored spelling.
 */
public final class ReadingFilter {
  /** A place in time order. Times in this class are microseconds since 1970. */
  record Cursor(long time, long arrival) {}

  /** Later than any reading, and within the range of both DuckDB and PostgreSQL. */
  private static final long LAST_TIME = EpochMicros.of(Instant.parse("+20000-01-01T00:00:00Z"));

  private static final long FIRST_TIME = EpochMicros.of(Instant.parse("-4000-01-01T00:00:00Z"));

  /** The order of keys in PostgreSQL's jsonb, in which the API has always given items. */
  static final Comparator<String> ITEM_ORDER =
      Comparator.comparingInt(String::length).thenComparing(NameRules::compare);

  final Set<String> types;
  @Nullable Set<String> ids;
  long earliest = FIRST_TIME;
  long latest = LAST_TIME;
  long @Nullable [] times;
  @Nullable String source;
  long arrivedBefore = Long.MAX_VALUE;
  @Nullable Instant receivedBy;
  @Nullable Instant revisedBy;
  @Nullable Set<String> items;
  @Nullable Set<String> required;
  @Nullable Predicate<Point> area;
  boolean erasedToo;
  ReadingOrder order = ReadingOrder.NONE;
  @Nullable Cursor cursor;
  int limit = Integer.MAX_VALUE;

  private ReadingFilter(Set<String> types) {
    this.types = types;
  }

  /** The readings of exactly these types, not of their subtypes. */
  public static ReadingFilter ofTypes(Collection<String> types) {
    return new ReadingFilter(Set.copyOf(types));
  }

  public static ReadingFilter ofSubject(SubjectId subject) {
    return ofTypes(Set.of(subject.type())).ids(Set.of(subject.id()));
  }

  public ReadingFilter ids(Collection<String> subjectIds) {
    return change(copy -> copy.ids = new HashSet<>(subjectIds));
  }

  /** Keeps readings at or after the time, if there is one. */
  public ReadingFilter from(@Nullable Instant time) {
    return time == null ? this : between(roundUp(time), latest);
  }

  /** Keeps readings before the time, if there is one. */
  public ReadingFilter to(@Nullable Instant time) {
    return time == null ? this : between(earliest, roundUp(time) - 1);
  }

  /** Keeps readings at exactly these times. */
  public ReadingFilter atTimes(long[] micros) {
    long[] sorted = Arrays.stream(micros).sorted().toArray();
    return sorted.length == 0
        ? between(LAST_TIME, FIRST_TIME)
        : between(sorted[0], sorted[sorted.length - 1]).change(copy -> copy.times = sorted);
  }

  public ReadingFilter source(String name) {
    return change(copy -> copy.source = name);
  }

  public ReadingFilter arrivedBefore(long arrival) {
    return change(copy -> copy.arrivedBefore = arrival);
  }

  /** Leaves out the values of all other items. Reading none at all is the quickest. */
  public ReadingFilter items(Collection<String> names) {
    return change(copy -> copy.items = new HashSet<>(names));
  }

  /** Keeps readings that have at least one of these items. */
  public ReadingFilter havingAny(Collection<String> names) {
    return change(copy -> copy.required = new HashSet<>(names));
  }

  /** Keeps readings whose location passes the test. SQL cannot apply it, so each is decoded. */
  public ReadingFilter within(Predicate<Point> test) {
    return change(copy -> copy.area = test);
  }

  public ReadingFilter erasedToo() {
    return change(copy -> copy.erasedToo = true);
  }

  /** Gives the readings that had been received by the time, if there is one, as they then stood. */
  public ReadingFilter asOf(@Nullable Instant time) {
    return time == null ? this : revisedAsOf(time).change(copy -> copy.receivedBy = copy.revisedBy);
  }

  /** Like {@link #asOf}, but readings that were received later come too, as they stand now. */
  public ReadingFilter revisedAsOf(Instant time) {
    return change(copy -> copy.revisedBy = EpochMicros.toInstant(EpochMicros.of(inRange(time))));
  }

  public ReadingFilter order(ReadingOrder wanted) {
    return change(copy -> copy.order = wanted);
  }

  /** Continues after this reading, in the order {@code TIME} or {@code NEWEST_FIRST}. */
  public ReadingFilter after(Instant time, long arrival) {
    return change(copy -> copy.cursor = new Cursor(EpochMicros.of(inRange(time)), arrival));
  }

  public ReadingFilter limit(int most) {
    return change(copy -> copy.limit = most);
  }

  /** Drops the times that come after this one, in the filter's order by time. */
  public ReadingFilter notPast(Instant time) {
    long micros = EpochMicros.of(time);
    return isDescending() ? between(micros, latest) : between(earliest, micros);
  }

  public Set<String> types() {
    return types;
  }

  /** Null for every subject. */
  public @Nullable Set<String> ids() {
    return ids;
  }

  /** The earliest time that can match. */
  public long earliest() {
    return cursor == null || isDescending() ? earliest : Math.max(earliest, cursor.time());
  }

  /** The latest time that can match. */
  public long latest() {
    return cursor == null || !isDescending() ? latest : Math.min(latest, cursor.time());
  }

  /** Corrections and erasures after this time do not count; null if all do. */
  public @Nullable Instant revisedBy() {
    return revisedBy;
  }

  public boolean includesErased() {
    return erasedToo;
  }

  public ReadingOrder order() {
    return order;
  }

  public int limit() {
    return limit;
  }

  /** Whether the reading meets every condition. {@link SegmentSql} says the same in SQL. */
  public boolean matches(LoggedReading reading) {
    long time = EpochMicros.of(reading.time());
    return types.contains(reading.subject().type())
        && admits(reading.subject().id(), time)
        && (cursor == null || time != cursor.time() || isPast(cursor, reading.arrival()))
        && (source == null || source.equals(reading.source()))
        && reading.arrival() < arrivedBefore
        && (receivedBy == null || !reading.received().isAfter(receivedBy))
        && (erasedToo || !reading.erased())
        && (area == null
            || (reading.values().get(ItemValues.LOCATION) instanceof Point at && area.test(at)))
        && (required == null
            || reading.values().map().keySet().stream().anyMatch(required::contains));
  }

  /** The reading with only the wanted items, in an order that is the same wherever it was held. */
  public LoggedReading project(LoggedReading reading) {
    Map<String, Object> all = reading.values().map();
    List<String> names = new ArrayList<>(all.keySet());
    names.removeIf(name -> items != null && !items.contains(name));
    names.sort(ITEM_ORDER);
    Object[] pairs = new Object[2 * names.size()];
    for (int i = 0; i < names.size(); i++) {
      pairs[2 * i] = names.get(i);
      pairs[2 * i + 1] = Objects.requireNonNull(all.get(names.get(i)));
    }
    return reading.with(new ItemValues(ItemArrayMap.of(pairs)), reading.erased());
  }

  /** The quick part of {@link #matches}. */
  boolean admits(String id, long time) {
    return time >= earliest()
        && time <= latest()
        && (ids == null || ids.contains(id))
        && (times == null || Arrays.binarySearch(times, time) >= 0);
  }

  /** Whether the item's values must be read, for the result or for a condition. */
  boolean needs(String item) {
    return items == null
        || items.contains(item)
        || (required != null && required.contains(item))
        || (area != null && item.equalsIgnoreCase(ItemValues.LOCATION));
  }

  boolean needsValues() {
    return items == null || !items.isEmpty() || testsValues();
  }

  boolean testsValues() {
    return required != null || area != null;
  }

  boolean isDescending() {
    return order == ReadingOrder.NEWEST_FIRST;
  }

  private boolean isPast(Cursor place, long arrival) {
    return isDescending() ? arrival < place.arrival() : arrival > place.arrival();
  }

  private ReadingFilter between(long first, long last) {
    return change(
        copy -> {
          copy.earliest = Math.max(earliest, first);
          copy.latest = Math.min(latest, last);
        });
  }

  private static long roundUp(Instant time) {
    return EpochMicros.of(inRange(time).plusNanos(999));
  }

  private static Instant inRange(Instant time) {
    return Comparators.min(
        Comparators.max(time, EpochMicros.toInstant(FIRST_TIME)), EpochMicros.toInstant(LAST_TIME));
  }

  private ReadingFilter change(Consumer<ReadingFilter> step) {
    ReadingFilter copy = new ReadingFilter(types);
    copy.ids = ids;
    copy.earliest = earliest;
    copy.latest = latest;
    copy.times = times;
    copy.source = source;
    copy.arrivedBefore = arrivedBefore;
    copy.receivedBy = receivedBy;
    copy.revisedBy = revisedBy;
    copy.items = items;
    copy.required = required;
    copy.area = area;
    copy.erasedToo = erasedToo;
    copy.order = order;
    copy.cursor = cursor;
    copy.limit = limit;
    step.accept(copy);
    return copy;
  }
}
