package dev.tendril.agent.watchdogs;

import dev.tendril.dpl.standing.RowState;
import dev.tendril.model.Caller;
import dev.tendril.model.SubjectId;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this agent knows of how one subscription is doing.
 *
 * @param marking whether the readings that it needs are marked as evaluated from now on
 * @param suspended the limit that it has passed here, if it has
 * @param adrift whether its Self reports to no node that this agent can reach
 * @param stale the subjects of which the subscriber was told {@code unknown}
 */
public record Outlook(
    boolean marking, @Nullable String suspended, boolean adrift, List<SubjectId> stale) {
  static final Outlook BLANK = new Outlook(false, null, false, List.of());

  static Outlook of(Watch watch, Subjects subjects, Words words, Surroundings around) {
    SubjectId self = watch.order.self();
    Known known = self == null ? null : subjects.find(self);
    boolean adrift =
        self != null && ((known == null || known.atHub()) ? !around.hubInReach() : !known.current);
    Set<SubjectId> stale = new TreeSet<>(Comparator.comparing(Caller::ownerOf));
    words
        .of(watch.order.id())
        .forEach(
            (row, word) -> {
              if (word.told() == RowState.Told.UNKNOWN) {
                stale.addAll(staleIn(row, watch, subjects));
              }
            });
    return new Outlook(
        around.covered().contains(watch.order.id()), watch.suspended, adrift, List.copyOf(stale));
  }

  /** Of a row that only another node holds, any subject but Self may be the stale one. */
  private static List<SubjectId> staleIn(List<SubjectId> row, Watch watch, Subjects subjects) {
    SubjectId self = watch.order.self();
    if (row.isEmpty()) {
      Known known = self == null ? null : subjects.find(self);
      return Stream.ofNullable(known == null ? self : known.id()).toList();
    }
    RowState state = watch.rows.get(row);
    return IntStream.range(0, row.size())
        .filter(side -> state == null ? !row.get(side).equals(self) : state.stale(side))
        .mapToObj(row::get)
        .toList();
  }
}
