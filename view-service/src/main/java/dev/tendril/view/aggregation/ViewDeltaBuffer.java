package dev.tendril.view.aggregation;

import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Buffers row changes by group, so that many readings cost one write. Flushes when full. */
public final class ViewDeltaBuffer {
  /** The limit on buffered groups plus DISTINCT values, which bounds memory. */
  private static final int CAPACITY = 10_000;

  /** {@link #addIfRoom} starts no group past this, which leaves space for DISTINCT values. */
  static final int ROOM = CAPACITY / 2;

  private final CompiledViewQuery aggregation;
  private final Consumer<List<ViewGroupDelta>> store;
  private final Map<List<@Nullable Object>, ViewGroupDelta> groups = new HashMap<>();
  private int held;

  public ViewDeltaBuffer(CompiledViewQuery aggregation, Consumer<List<ViewGroupDelta>> store) {
    this.aggregation = aggregation;
    this.store = store;
  }

  public void add(SubjectId subject, Instant time, ItemValues items) {
    count(subject, time, items, 1);
  }

  public void remove(SubjectId subject, Instant time, ItemValues items) {
    count(subject, time, items, -1);
  }

  /** Ensures that a query without GROUP BY has its single group, even with no rows. */
  public void addGlobalGroup() {
    if (aggregation.global()) {
      group(new ArrayList<>());
    }
  }

  public void flush() {
    List<ViewGroupDelta> all = List.copyOf(groups.values());
    groups.clear();
    held = 0;
    if (!all.isEmpty()) {
      store.accept(all);
    }
  }

  /** Adds the reading, unless that needs a group with no room: then returns its GROUP BY values. */
  @Nullable List<@Nullable Object> addIfRoom(LoggedReading reading) {
    List<@Nullable Object> keys =
        aggregation.selectRow(reading.subject(), reading.time(), reading.values());
    if (keys != null && held >= ROOM && !groups.containsKey(keys)) {
      return keys;
    }
    count(keys, reading.subject(), reading.time(), 1);
    return null;
  }

  private void count(SubjectId subject, Instant time, ItemValues items, int sign) {
    count(aggregation.selectRow(subject, time, items), subject, time, sign);
  }

  private void count(
      @Nullable List<@Nullable Object> keys, SubjectId subject, Instant time, int sign) {
    if (keys == null) {
      return;
    }
    ViewGroupDelta group = group(keys);
    int before = group.distincts().size();
    long micros = EpochMicros.of(time);
    group.count(new SubjectTimeRange(subject, micros, micros), sign);
    held += group.distincts().size() - before;
    if (held >= CAPACITY) {
      flush();
    }
  }

  private ViewGroupDelta group(List<@Nullable Object> keys) {
    ViewGroupDelta group = groups.get(keys);
    if (group == null) {
      group = new ViewGroupDelta(aggregation, keys);
      groups.put(keys, group);
      held++;
    }
    return group;
  }
}
