package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.IndexedJoin;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds a row's related subjects: those of a third relation, and those that EXISTS or an aggregate
 * reads. It may return extra ones, but misses none that could count within the errors of positions.
 */
final class RelatedSubjectIndex {
  /** Joins a related relation to one {@code side} of the first two. */
  private record Link(int side, JoinIndex index, boolean byKey, Set<WatchedSubject> anywhere) {}

  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final WatchedSubjectStore subjects;
  private final BoundQueryPool bindings;
  private final List<Link> links = new ArrayList<>();
  private boolean anywhereChanged;

  RelatedSubjectIndex(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      WatchedSubjectStore subjects,
      BoundQueryPool bindings) {
    this.layout = layout;
    this.hub = hub;
    this.subjects = subjects;
    this.bindings = bindings;
    for (int relation = layout.paired; relation < layout.relations; relation++) {
      IndexedJoin join = layout.joinOf(relation).orElse(null);
      int side = join == null ? 0 : join.opposite(relation);
      JoinIndex index =
          JoinIndex.between(
              side, relation, layout, hub, bindings, new PlanEvaluator(layout, hub, null));
      links.add(
          new Link(
              side,
              index,
              join != null && join.kind() == IndexedJoin.Kind.EQUALITY,
              new LinkedHashSet<>()));
    }
  }

  /** Whether the query has no related relation. */
  boolean isEmpty() {
    return links.isEmpty();
  }

  /** Reindexes the subject after its values or its status changed. */
  void moved(WatchedSubject subject) {
    for (int relation = layout.paired; relation < layout.relations; relation++) {
      Link link = link(relation);
      link.index.moved(subject);
      boolean present = bindings.isOnSide(subject, relation);
      // Without Self, any silent subject already prevents an all-clear.
      boolean outdatedKey =
          present
              && link.byKey
              && subject.status.silent
              && layout.selfSide != SubjectValueLayout.NONE;
      boolean anywhere =
          outdatedKey
              || (present && layout.isUnreadable(subject, layout.fieldsJoined[relation], relation));
      anywhereChanged |=
          (anywhere ? link.anywhere.add(subject) : link.anywhere.remove(subject)) || outdatedKey;
      if (layout.folds && present && subject.traits.reports()) {
        hub.follow(subject);
      }
    }
  }

  /** Called when the parameters in use change; returns true if all subjects need reindexing. */
  boolean argumentsChanged() {
    boolean changed = false;
    for (Link link : links) {
      changed |= link.index.argumentsChanged();
    }
    return changed;
  }

  /** The side to which a related relation is joined. */
  int sideOf(int relation) {
    return link(relation).side;
  }

  /** The subjects of a related relation that may count for the row. */
  List<WatchedSubject> near(SubjectTuple row, int relation) {
    Link link = link(relation);
    List<WatchedSubject> found = new ArrayList<>();
    link.index.collect(row.on(link.side), link.side, found);
    if (!link.anywhere.isEmpty()) {
      found.removeIf(link.anywhere::contains);
      found.addAll(link.anywhere);
    }
    return found;
  }

  /** The subjects that EXISTS and aggregates may read for the row. */
  List<WatchedSubject> foldedInto(SubjectTuple row) {
    return layout.folds
        ? IntStream.range(layout.sides, layout.relations)
            .mapToObj(it -> near(row, it))
            .flatMap(List::stream)
            .toList()
        : List.of();
  }

  /** The possible rows that begin with these one or two subjects. */
  List<SubjectTuple> rowsOf(SubjectTuple pair) {
    return layout.sides == 3 ? near(pair, 2).stream().map(pair::with).toList() : List.of(pair);
  }

  /** Adds the subjects of the first two sides for whose rows this one may count. */
  void collectAffected(WatchedSubject subject, Set<WatchedSubject> affected) {
    if (links.isEmpty() || bindings.argumentsInUse().isEmpty()) {
      return;
    }
    List<WatchedSubject> found = new ArrayList<>();
    for (int relation = layout.paired; relation < layout.relations; relation++) {
      Link link = link(relation);
      link.index.collect(subject, relation, found);
      if (anywhereChanged) {
        subjects.all().stream().filter(it -> bindings.isOnSide(it, link.side)).forEach(found::add);
      }
    }
    anywhereChanged = false;
    affected.addAll(found);
  }

  private Link link(int relation) {
    return links.get(relation - layout.paired);
  }
}
