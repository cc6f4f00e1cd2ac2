package dev.tendril.query.replay;

import com.google.common.collect.Maps;
import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.history.readings.ReadingHistory;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Loads each subject's position before its current one, from which CROSSES draws a line. */
public final class PreviousPositionLoader {
  private static final Duration FIRST_LOOK_BACK = Duration.ofMinutes(1);
  private static final int GROWTH = 4;

  /** Longer than the range of readings' times. */
  private static final Duration ALL_HISTORY = Duration.ofDays(9_000_000);

  private final TypeCatalog catalog;

  /** For each type that CROSSES reads, the name of the position. */
  private final Map<String, String> items = new HashMap<>();

  /** By type and id, the time of the subject's current position. */
  private final Map<String, Map<String, Instant>> wanted = new HashMap<>();

  public PreviousPositionLoader(QueryPlan plan, TypeCatalog catalog) {
    this.catalog = catalog;
    for (PlanRelation relation : plan.relations()) {
      for (PlanRelation.Field field : relation.fields()) {
        if (field.origin() == PlanRelation.FieldOrigin.PREVIOUS) {
          catalog
              .familyNames(Objects.requireNonNull(relation.type()))
              .forEach(type -> items.put(type, NameRules.fold(field.name())));
        }
      }
    }
  }

  public void add(SubjectState state) {
    String item = items.get(state.subject().type());
    String spelling = item == null ? null : state.values().spelling(item);
    if (spelling != null) {
      wanted
          .computeIfAbsent(state.subject().type(), type -> new HashMap<>())
          .put(state.subject().id(), state.timeOf(spelling));
    }
  }

  /**
   * Passes on earlier positions of the subjects, among them each one's last.
   *
   * @param replayStart null for a live engine. In a replay each reading arrives at its own time.
   */
  public void fill(
      ReadingHistory history,
      @Nullable Instant replayStart,
      Consumer<LifelogChange.Added> receiver) {
    wanted.keySet().forEach(type -> search(type, history, replayStart, receiver));
  }

  /** Reads periods that grow, so that a subject which reports often costs a short read. */
  private void search(
      String type,
      ReadingHistory history,
      @Nullable Instant replayStart,
      Consumer<LifelogChange.Added> receiver) {
    String item = Objects.requireNonNull(items.get(type));
    Map<String, Instant> current = Objects.requireNonNull(wanted.get(type));
    Instant newest = Collections.max(current.values());
    ReadingFilter all =
        ReadingFilter.ofTypes(Set.of(type))
            .items(ReplayScope.items(type, Set.of(item), catalog))
            .to(replayStart)
            .order(ReadingOrder.SUBJECT_TIME);
    Instant searched = newest;
    for (Duration back = FIRST_LOOK_BACK;
        !current.isEmpty() && back.dividedBy(GROWTH).compareTo(ALL_HISTORY) < 0;
        back = back.multipliedBy(GROWTH)) {
      Instant from = newest.minus(back);
      Set<String> begun = idsAfter(searched, current);
      Set<String> joining = idsAfter(from, current);
      joining.removeAll(begun);
      Set<String> found = new HashSet<>();
      Consumer<LoggedReading> offer =
          reading -> {
            Instant received = replayStart == null ? reading.received() : reading.time();
            Instant time = SubjectState.effective(reading.time(), received);
            if (time.isBefore(Objects.requireNonNull(current.get(reading.subject().id())))
                && reading.values().get(item) instanceof Point at
                && !PositionAccuracy.isZero(at)) {
              receiver.accept(
                  new LifelogChange.Added(
                      reading.subject(), reading.source(), time, received, reading.values()));
              if (!time.isBefore(from)) {
                found.add(reading.subject().id());
              }
            }
          };
      if (!joining.isEmpty()) {
        // This read has no end, since a fast clock dates a reading after the time when it counts.
        history.forEach(all.ids(joining).from(from), offer);
      }
      if (!begun.isEmpty()) {
        history.forEach(all.ids(begun).from(from).to(searched), offer);
      }
      found.forEach(current::remove);
      searched = from;
    }
  }

  private static Set<String> idsAfter(Instant time, Map<String, Instant> times) {
    return new HashSet<>(Maps.filterValues(times, time::isBefore).keySet());
  }
}
