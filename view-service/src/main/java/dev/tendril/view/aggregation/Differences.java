package dev.tendril.view.aggregation;

import dev.tendril.model.Items;
import dev.tendril.model.Micros;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers rows by group, so that a group is written once however many readings it gets. It hands
 * them on whenever it holds its fill, which bounds its memory.
 */
public final class Differences {
  /** Groups and distinct values together. */
  private static final int FILL = 10_000;

  private final Aggregation aggregation;
  private final Consumer<List<Difference>> store;
  private final Map<List<@Nullable Object>, Difference> groups = new HashMap<>();
  private int held;

  public Differences(Aggregation aggregation, Consumer<List<Difference>> store) {
    this.aggregation = aggregation;
    this.store = store;
  }

  public void add(SubjectId subject, Instant time, Items items) {
    count(subject, time, items, 1);
  }

  public void remove(SubjectId subject, Instant time, Items items) {
    count(subject, time, items, -1);
  }

  /** Makes sure of the one group of a query without GROUP BY. */
  public void addGlobalGroup() {
    if (aggregation.global()) {
      group(new ArrayList<>());
    }
  }

  public void flush() {
    List<Difference> all = List.copyOf(groups.values());
    groups.clear();
    held = 0;
    if (!all.isEmpty()) {
      store.accept(all);
    }
  }

  private void count(SubjectId subject, Instant time, Items items, int sign) {
    List<@Nullable Object> keys = aggregation.take(subject, time, items);
    if (keys == null) {
      return;
    }
    Difference group = group(keys);
    int before = group.distincts().size();
    long micros = Micros.of(time);
    group.count(new Extent(subject, micros, micros), sign);
    held += group.distincts().size() - before;
    if (held >= FILL) {
      flush();
    }
  }

  private Difference group(List<@Nullable Object> keys) {
    Difference group = groups.get(keys);
    if (group == null) {
      group = new Difference(aggregation, keys);
      groups.put(keys, group);
      held++;
    }
    return group;
  }
}
