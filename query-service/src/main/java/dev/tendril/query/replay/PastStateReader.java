package dev.tendril.query.replay;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Works out the states in which a replay finds its subjects, had their readings come live. */
final class PastStateReader {
  /** Periods that grow, so that a subject which reports often costs a short read. */
  private static final List<Duration> LOOK_BACK =
      List.of(
          Duration.ofMinutes(1),
          Duration.ofHours(1),
          Duration.ofDays(1),
          Duration.ofDays(9_000_000));

  /** Subjects are searched for in groups whose current states take about this much. */
  private static final int GROUP_BYTES = 4 << 20;

  private static final BinaryOperator<LoggedReading> LATER =
      BinaryOperator.maxBy(ReadingOrder.TIME);

  private final LifelogSnapshot snapshot;
  private final QueryDeadline deadline;
  private final Instant start;

  PastStateReader(LifelogSnapshot snapshot, QueryDeadline deadline, Instant start) {
    this.snapshot = snapshot;
    this.deadline = deadline;
    this.start = start;
  }

  /** Gives the subjects as they are now, but dated no later than this. */
  void asNow(ReplayScope scope, Instant latest, Consumer<SubjectState> each) {
    Set<String> statics = snapshot.catalog().staticProperties(scope.type());
    for (SubjectState state : current(scope)) {
      deadline.check();
      if (!state.outOfService(statics)) {
        Instant time = Comparators.min(state.time(), latest);
        each.accept(SubjectState.of(state.subject(), time, time, state.values()));
      }
    }
  }

  /** Gives the subjects that had a reading before the start, as those readings left them. */
  void beforeStart(ReplayScope scope, Consumer<SubjectState> each) {
    Map<String, Search> group = new HashMap<>();
    long bytes = 0;
    for (SubjectState now : current(scope)) {
      deadline.check();
      if (now.time().isBefore(start)) {
        Instant parked = now.outOfServiceSince();
        parked = parked != null && parked.isBefore(start) ? parked : null;
        each.accept(
            new SubjectState(
                now.subject(), now.time(), now.time(), now.values(), now.older(), parked));
        continue;
      }
      group.put(now.subject().id(), new Search(now, scope.items()));
      bytes += now.values().footprint();
      if (bytes > GROUP_BYTES) {
        search(scope, group, each);
        bytes = 0;
      }
    }
    search(scope, group, each);
  }

  private Iterable<SubjectState> current(ReplayScope scope) {
    CurrentStates states = snapshot.states();
    Set<String> ids = scope.ids();
    return ids == null
        ? states.ofTypes(List.of(scope.type()))
        : CurrentStates.statesOf(
            states.findEach(Iterables.transform(ids, id -> new SubjectId(scope.type(), id))));
  }

  /** Reads back from the start until each subject has all its items. Empties the group. */
  private void search(ReplayScope scope, Map<String, Search> group, Consumer<SubjectState> each) {
    Instant end = start;
    for (Duration back : LOOK_BACK) {
      ReadingFilter period = scope.filter().from(start.minus(back)).to(end);
      List<String> unheard = new ArrayList<>();
      List<String> incomplete = new ArrayList<>();
      Set<String> missing = new HashSet<>();
      group.forEach(
          (id, search) -> {
            search.wanted.removeAll(search.byItem.keySet());
            if (search.newest == null) {
              unheard.add(id);
            } else if (!search.wanted.isEmpty()) {
              incomplete.add(id);
              missing.addAll(search.wanted);
            }
          });
      read(period, unheard, group);
      read(period.havingAny(missing), incomplete, group);
      end = start.minus(back);
    }
    group.values().stream().map(Search::state).filter(Objects::nonNull).forEach(each);
    group.clear();
  }

  private void read(ReadingFilter filter, Collection<String> ids, Map<String, Search> group) {
    if (!ids.isEmpty()) {
      snapshot
          .readings()
          .until(deadline)
          .forEach(
              filter.ids(ids),
              reading -> {
                deadline.check();
                Objects.requireNonNull(group.get(reading.subject().id())).offer(reading);
              });
    }
  }

  /** Finds a subject's last reading before the start, and the last one with each item. */
  private final class Search {
    private final SubjectState now;
    private final Set<String> wanted = new HashSet<>();
    private final Map<String, LoggedReading> byItem = new HashMap<>();
    private @Nullable LoggedReading newest;

    Search(SubjectState now, Set<String> items) {
      this.now = now;
      for (String item : now.values().map().keySet()) {
        if (items.contains(item) && !now.timeOf(item).isBefore(start)) {
          wanted.add(item);
        }
      }
    }

    void offer(LoggedReading reading) {
      newest = newest == null ? reading : LATER.apply(newest, reading);
      reading.values().map().keySet().forEach(item -> byItem.merge(item, reading, LATER));
    }

    @Nullable SubjectState state() {
      if (newest == null) {
        return null;
      }
      Map<String, Object> values = new HashMap<>();
      Map<String, Instant> times = new HashMap<>();
      byItem.forEach(
          (item, reading) -> {
            values.put(item, Objects.requireNonNull(reading.values().get(item)));
            times.put(item, reading.time());
          });
      now.older()
          .forEach(
              (item, time) -> {
                if (time.isBefore(start)) {
                  values.put(item, Objects.requireNonNull(now.values().get(item)));
                  times.put(item, time);
                }
              });
      Instant time = newest.time();
      times.values().removeIf(time::equals);
      return new SubjectState(now.subject(), time, time, new ItemValues(values), times);
    }
  }
}
