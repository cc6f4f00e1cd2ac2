package dev.tendril.view.maintenance;

import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.view.aggregation.CompiledViewQuery;
import dev.tendril.view.aggregation.SubjectTimeRange;
import dev.tendril.view.aggregation.ViewDeltaBuffer;
import dev.tendril.view.aggregation.ViewGroupPartitioner;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Streams the readings or subjects that a view aggregates, from a snapshot of the lifelog. */
final class ViewInputRowReader {
  @FunctionalInterface
  interface RowConsumer {
    void row(SubjectId subject, Instant time, ItemValues items);
  }

  private final LifelogSnapshot snapshot;
  private final CompiledViewQuery aggregation;
  private final Map<String, Set<String>> staticProperties = new HashMap<>();

  ViewInputRowReader(LifelogSnapshot snapshot, CompiledViewQuery aggregation) {
    this.snapshot = snapshot;
    this.aggregation = aggregation;
  }

  void allReadings(ViewDeltaBuffer into) {
    readings(ReadingFilter.ofTypes(aggregation.types()), into);
  }

  void allStates(RowConsumer each) {
    snapshot.states().ofTypes(aggregation.types()).forEach(state -> give(state, each));
  }

  /** Adds at least the rows within the ranges, each once. There must be at least one range. */
  void within(Collection<SubjectTimeRange> ranges, ViewDeltaBuffer into) {
    boolean anySubject = ranges.stream().anyMatch(range -> range.subject() == null);
    Set<SubjectId> subjects =
        ranges.stream()
            .map(SubjectTimeRange::subject)
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    if (aggregation.overHistory()) {
      SubjectTimeRange span = ranges.stream().reduce(SubjectTimeRange::with).orElseThrow();
      ReadingFilter filter =
          ReadingFilter.ofTypes(aggregation.types())
              .from(EpochMicros.toInstant(span.first()))
              .to(EpochMicros.toInstant(span.last()).plusNanos(1_000));
      readings(
          anySubject ? filter : filter.ids(subjects.stream().map(SubjectId::id).toList()), into);
    } else if (anySubject) {
      allStates(into::add);
    } else {
      states(subjects, into::add);
    }
  }

  /** Streams the current state of the given subjects, skipping any that have none. */
  void states(Collection<SubjectId> subjects, RowConsumer each) {
    CurrentStates.statesOf(snapshot.states().findEach(subjects))
        .forEach(state -> give(state, each));
  }

  private void readings(ReadingFilter filter, ViewDeltaBuffer into) {
    ReadingFilter needed = filter.items(aggregation.spellings());
    ViewGroupPartitioner.addAll(each -> snapshot.readings().forEach(needed, each), into);
  }

  private void give(SubjectState state, RowConsumer each) {
    Set<String> statics =
        staticProperties.computeIfAbsent(
            state.subject().type(), snapshot.catalog()::staticProperties);
    each.row(state.subject(), state.shownTime(statics), state.values());
  }
}
