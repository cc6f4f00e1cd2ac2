package dev.tendril.agent.watchdogs;

import dev.tendril.dpl.standing.SavedRowState;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.SubjectId;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The status of one subscription, as far as this agent knows it.
 *
 * @param marking whether relayed readings tell the hub that agents already evaluate it
 * @param suspended the message about the limit that the subscription exceeded here, if any
 * @param adrift whether the subscriber's own readings go to no node that this agent can reach
 * @param stale the subjects for which the subscriber was sent an {@code unknown} alert
 */
public record LocalSubscriptionStatus(
    boolean marking, @Nullable String suspended, boolean adrift, List<SubjectId> stale) {
  static final LocalSubscriptionStatus BLANK =
      new LocalSubscriptionStatus(false, null, false, List.of());

  static LocalSubscriptionStatus of(
      RunningSubscription watch,
      SubjectStateTracker subjects,
      LastAlertStore notified,
      ReachableNodes around) {
    SubjectId self = watch.planned.self();
    TrackedSubject known = subjects.find(self);
    boolean adrift =
        self != null && ((known == null || known.atHub()) ? !around.hubInReach() : !known.current);
    Set<SubjectId> stale = new TreeSet<>(Comparator.comparing(ApiCaller::ownerOf));
    for (var row : notified.of(watch.planned.id()).entrySet()) {
      if (row.getValue().told() == SavedRowState.LastNotified.UNKNOWN) {
        stale.addAll(staleIn(row.getKey(), watch, subjects));
      }
    }
    return new LocalSubscriptionStatus(
        around.covered().contains(watch.planned.id()), watch.suspended, adrift, List.copyOf(stale));
  }

  /** A result row's silent subjects; all but the subscriber if this agent lacks the row. */
  private static List<SubjectId> staleIn(
      List<SubjectId> row, RunningSubscription watch, SubjectStateTracker subjects) {
    SubjectId self = watch.planned.self();
    if (row.isEmpty()) {
      TrackedSubject known = subjects.find(self);
      return Stream.ofNullable(known == null ? self : known.id()).toList();
    }
    SavedRowState state = watch.rows.get(row);
    return IntStream.range(0, row.size())
        .filter(side -> state == null ? !row.get(side).equals(self) : state.stale(side))
        .mapToObj(row::get)
        .toList();
  }
}
