package dev.tendril.query.replay;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.history.readings.ReadingHistory;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Loads the readings in a standing query's time windows, which end at each subject's latest
 * reading. A window always keeps each item's newest value, so older readings with one load too.
 */
public final class WindowHistoryLoader {
  /** A subject's longest window starts just after {@code start}. */
  private record Window(SubjectId subject, Instant start, Set<Instant> olderValues) {}

  private final Set<String> types;
  private final Duration longest;
  private final Map<SubjectId, Window> windows = new HashMap<>();

  public WindowHistoryLoader(QueryPlan plan, TypeCatalog catalog) {
    types =
        plan.windows().stream()
            .map(window -> plan.relations().get(window.relation()).type())
            .filter(Objects::nonNull)
            .flatMap(type -> catalog.familyNames(type).stream())
            .collect(toSet());
    longest =
        plan.windows().stream()
            .map(QueryPlan.Window::length)
            .max(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
  }

  public void add(SubjectState state) {
    if (types.contains(state.subject().type())) {
      Instant start = state.time().minus(longest);
      Set<Instant> older =
          Set.copyOf(state.older().values().stream().filter(time -> !time.isAfter(start)).toList());
      windows.put(state.subject(), new Window(state.subject(), start, older));
    }
  }

  /** Passes on the readings in the windows, except any at or after {@code end}. */
  public void fill(
      ReadingHistory history, @Nullable Instant end, Consumer<LifelogChange.Added> receiver) {
    if (windows.isEmpty()) {
      return;
    }
    // One query from the oldest start would read all history because of one silent subject.
    Instant newest = Collections.max(windows.values(), Comparator.comparing(Window::start)).start();
    for (List<Window> group :
        windows.values().stream().collect(groupingBy(each -> silence(each, newest))).values()) {
      Instant from = Collections.min(group, Comparator.comparing(Window::start)).start();
      load(
          receiver,
          history,
          group,
          filter -> filter.from(from).to(end),
          (window, time) -> time.isAfter(window.start()));
    }
    List<Window> withOlder =
        windows.values().stream().filter(each -> !each.olderValues().isEmpty()).toList();
    if (!withOlder.isEmpty()) {
      long[] times =
          withOlder.stream()
              .flatMap(each -> each.olderValues().stream())
              .mapToLong(EpochMicros::of)
              .toArray();
      load(
          receiver,
          history,
          withOlder,
          filter -> filter.atTimes(times),
          (window, time) -> window.olderValues().contains(time));
    }
  }

  /** How many windows' lengths a subject is behind the newest, as a power of two. */
  private int silence(Window window, Instant newest) {
    long behind = Duration.between(window.start(), newest).toSeconds() / (longest.toSeconds() + 1);
    return Long.SIZE - Long.numberOfLeadingZeros(behind);
  }

  private void load(
      Consumer<LifelogChange.Added> receiver,
      ReadingHistory history,
      List<Window> group,
      UnaryOperator<ReadingFilter> narrow,
      BiPredicate<Window, Instant> wanted) {
    Map<SubjectId, Window> bySubject = Maps.uniqueIndex(group, Window::subject);
    ReadingFilter filter =
        ReadingFilter.ofTypes(types)
            .ids(group.stream().map(each -> each.subject().id()).collect(toSet()))
            .order(ReadingOrder.SUBJECT_TIME);
    history.forEach(
        narrow.apply(filter),
        reading -> {
          Window window = bySubject.get(reading.subject());
          if (window != null && wanted.test(window, reading.time())) {
            receiver.accept(
                new LifelogChange.Added(
                    reading.subject(),
                    reading.source(),
                    reading.time(),
                    reading.received(),
                    reading.values()));
          }
        });
  }
}
