package dev.tendril.lifelog.history;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.readings.ReadingHistory;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.LifelogChange;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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

  /**
   * Rehearses the search that erasing one subject's readings will need. Call it before taking the
   * writer's lock, so that other writers do not wait while old files of readings are fetched.
   */
  void prefetch(SubjectId id, List<LoggedReading> toErase) {
    List<ReadingRevision> revisions =
        toErase.stream().map(reading -> ReadingRevision.erasing(reading, true)).toList();
    Set<Long> gone = toErase.stream().map(LoggedReading::arrival).collect(toSet());
    lifelog.snapshot(
        snapshot -> {
          List<RevisedState> state =
              snapshot.states().find(id).stream()
                  .map(subject -> new RevisedState(subject, revisions))
                  .toList();
          search(state, snapshot.readings(), gone);
          return state;
        });
  }

  /** Call once the transaction has stored the revisions. They may be of many subjects. */
  void rebuild(LifelogTransaction tx, List<ReadingRevision> revisions) {
    Map<SubjectId, List<ReadingRevision>> bySubject =
        revisions.stream()
            .filter(ReadingRevision::visible)
            .collect(groupingBy(ReadingRevision::subject));
    Map<SubjectId, CachedSubject> subjects = tx.subjects().getOrCreate(bySubject.keySet());
    Map<CachedSubject, RevisedState> states = new LinkedHashMap<>();
    bySubject.forEach(
        (id, own) -> {
          CachedSubject subject = Objects.requireNonNull(subjects.get(id));
          states.put(subject, new RevisedState(subject.current(), own));
        });
    search(states.values(), lifelog.joined().readings(), Set.of());
    states.forEach(
        (subject, revised) -> {
          SubjectState state = revised.state();
          if (!Objects.equals(state, subject.state())) {
            tx.subjects().setState(subject, state);
            tx.log(new LifelogChange.StateReplaced(subject.id(), state));
          }
        });
  }

  /**
   * Offers ever older readings to the states, until each has found its values or none are left.
   *
   * @param skipped the arrival numbers of readings not to offer
   */
  private static void search(
      Collection<RevisedState> states, ReadingHistory history, Set<Long> skipped) {
    Map<SubjectId, RevisedState> open = new HashMap<>();
    Instant lost = Instant.MAX;
    long latest = Long.MIN_VALUE;
    for (RevisedState state : states) {
      if (!state.settled()) {
        open.put(state.subject().id(), state);
        lost = Comparators.min(lost, state.oldestLost());
        latest = Math.max(latest, state.subject().latest());
      }
    }
    Instant to = EpochMicros.toInstant(latest + 1);
    for (int step = 0; !open.isEmpty(); step++) {
      Instant from = step < LOOK_BACK.size() ? lost.minus(LOOK_BACK.get(step)) : null;
      history.forEach(
          sought(open.values()).from(from).to(to),
          reading -> {
            RevisedState state = open.get(reading.subject());
            if (state != null && !skipped.contains(reading.arrival())) {
              state.offer(reading);
            }
          });
      open.values().forEach(state -> state.offeredFrom(from));
      open.values().removeIf(RevisedState::settled);
      to = from;
    }
  }

  private static ReadingFilter sought(Collection<RevisedState> states) {
    List<SubjectId> subjects = states.stream().map(state -> state.subject().id()).toList();
    Set<String> items = states.stream().flatMap(RevisedState::soughtItems).collect(toSet());
    ReadingFilter filter =
        ReadingFilter.ofTypes(Lists.transform(subjects, SubjectId::type))
            .ids(Lists.transform(subjects, SubjectId::id))
            .items(items);
    boolean any = states.stream().anyMatch(RevisedState::seeksAnyReading);
    return any ? filter : filter.havingAny(items);
  }
}
