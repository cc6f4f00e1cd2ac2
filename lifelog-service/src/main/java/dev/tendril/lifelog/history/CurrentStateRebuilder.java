package dev.tendril.lifelog.history;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.LifelogChange;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Recomputes subjects' current state after an edit of their readings, reading few of them. */
@Component
final class CurrentStateRebuilder {
  /** How far each query looks back from the lost values. Most searches end with the first. */
  private static final List<Duration> LOOK_BACK =
      List.of(Duration.ofMinutes(10), Duration.ofDays(1), Duration.ofDays(60));

  private final LifelogReader lifelog;

  CurrentStateRebuilder(LifelogReader lifelog) {
    this.lifelog = lifelog;
  }

  /** Call once the transaction has stored the revisions. They may be of many subjects. */
  void rebuild(LifelogTransaction tx, List<ReadingRevision> revisions) {
    Map<SubjectId, List<ReadingRevision>> bySubject =
        revisions.stream()
            .filter(ReadingRevision::visible)
            .collect(groupingBy(ReadingRevision::subject));
    Map<SubjectId, CachedSubject> subjects = tx.subjects().getOrCreate(bySubject.keySet());
    List<RevisedState> states = new ArrayList<>();
    bySubject.forEach(
        (id, own) -> states.add(new RevisedState(Objects.requireNonNull(subjects.get(id)), own)));
    search(states);
    for (RevisedState revised : states) {
      CachedSubject subject = revised.subject();
      SubjectState state = revised.state();
      if (!Objects.equals(state, subject.state())) {
        tx.subjects().setState(subject, state);
        tx.log(new LifelogChange.StateReplaced(subject.id(), state));
      }
    }
  }

  /** Offers ever older readings to the states, until each has found its values or none are left. */
  private void search(List<RevisedState> states) {
    Instant lost = Instant.MAX;
    for (RevisedState state : states) {
      lost = Comparators.min(lost, state.oldestLost());
    }
    Instant to = null;
    for (Duration lookBack : LOOK_BACK) {
      Instant from = lost.minus(lookBack);
      offer(states, from, to);
      to = from;
    }
    offer(states, null, to);
  }

  private void offer(List<RevisedState> states, @Nullable Instant from, @Nullable Instant to) {
    Map<SubjectId, RevisedState> open = new HashMap<>();
    states.stream()
        .filter(state -> !state.settled())
        .forEach(state -> open.put(state.subject().id(), state));
    if (open.isEmpty()) {
      return;
    }
    Set<String> items = open.values().stream().flatMap(RevisedState::soughtItems).collect(toSet());
    ReadingFilter filter =
        ReadingFilter.ofTypes(open.keySet().stream().map(SubjectId::type).collect(toSet()))
            .ids(open.keySet().stream().map(SubjectId::id).collect(toSet()))
            .from(from)
            .to(to)
            .items(items);
    boolean any = open.values().stream().anyMatch(RevisedState::seeksAnyReading);
    lifelog
        .joined()
        .readings()
        .forEach(
            any ? filter : filter.havingAny(items),
            reading -> {
              RevisedState state = open.get(reading.subject());
              if (state != null) {
                state.offer(reading);
              }
            });
    open.values().forEach(state -> state.offeredFrom(from));
  }
}
