package dev.tendril.dpl.standing;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the rows that might match, given uncertain values, and so prevent an all-clear.
 *
 * <p>Each subscriber may have one for every subject, so only one example of each kind of doubt is
 * kept for each <em>owner</em>: Self, or in a query without Self, each subject of one relation. A
 * new example is searched for only when the owner or the example changes.
 */
final class UncertainRowTracker {
  static final List<UncertaintyKind> KINDS = List.of(UncertaintyKind.values());

  private record QuerySubjectKey(BoundQuery binding, WatchedSubject subject) {}

  private record QueryDoubtKey(BoundQuery binding, UncertaintyKind kind) {}

  private final SubjectValueLayout layout;
  private final WatchedSubjectStore subjects;
  private final BoundQueryPool bindings;
  private final CandidateRuleFinder ruleFinder;
  private final JoinIndex joinIndex;
  private final RelatedSubjectIndex related;
  private final RowNonMatchChecker evidence;
  private final NoticeBuffer notices;
  private final @Nullable UncertainPositionIndex index;
  private final int ownSide;

  /** By each owner's subject, the other subject of its example row. */
  private final Map<QueryDoubtKey, Map<WatchedSubject, WatchedSubject>> examples = new HashMap<>();

  private final Map<WatchedSubject, Set<QuerySubjectKey>> ownersByExample = new HashMap<>();
  private final List<WatchedSubject> offered = new ArrayList<>();
  private boolean active;
  private long visits;
  private int count;

  UncertainRowTracker(
      SubjectValueLayout layout,
      WatchedSubjectStore subjects,
      BoundQueryPool bindings,
      CandidateRuleFinder ruleFinder,
      JoinIndex joinIndex,
      RelatedSubjectIndex related,
      RowNonMatchChecker evidence,
      NoticeBuffer notices) {
    this.layout = layout;
    this.subjects = subjects;
    this.bindings = bindings;
    this.ruleFinder = ruleFinder;
    this.joinIndex = joinIndex;
    this.related = related;
    this.evidence = evidence;
    this.notices = notices;
    index =
        joinIndex instanceof SpatialJoinIndex it ? new UncertainPositionIndex(it, layout) : null;
    // A polygon is never the owner, since each search would then visit every subject inside it.
    int notZone = layout.isZone(0) ? layout.paired - 1 : 0;
    ownSide = layout.selfSide == SubjectValueLayout.NONE ? notZone : layout.selfSide;
  }

  /** Whether any subject has ever been uncertain. Until then nothing is indexed. */
  boolean active() {
    return active;
  }

  /** The number of subjects indexed or examined so far, for tests of the algorithm's cost. */
  long visits() {
    return visits;
  }

  /** The number of examples kept. */
  int count() {
    return count;
  }

  int count(BoundQuery binding) {
    return KINDS.stream()
        .mapToInt(kind -> examples.getOrDefault(new QueryDoubtKey(binding, kind), Map.of()).size())
        .sum();
  }

  /** The other subject of some row with this doubt; null if there is none. */
  @Nullable WatchedSubject example(BoundQuery binding, UncertaintyKind kind) {
    Map<WatchedSubject, WatchedSubject> found = examples.get(new QueryDoubtKey(binding, kind));
    return found == null ? null : found.values().iterator().next();
  }

  /** Updates the examples for changed subjects, whose status must already be up to date. */
  void review(Collection<WatchedSubject> changed) {
    if (!active && changed.stream().anyMatch(subject -> subject.status.uncertain)) {
      active = true;
      subjects.all().forEach(this::reindex);
    }
    if (!active) {
      return;
    }
    changed.forEach(this::reindex);
    Set<QuerySubjectKey> outdated = new LinkedHashSet<>();
    for (WatchedSubject subject : changed) {
      if (subject.fits(ownSide)) {
        ruleFinder
            .possiblyInDoubt(subject)
            .forEach(it -> outdated.add(new QuerySubjectKey(it, subject)));
      }
      outdated.addAll(ownersByExample.getOrDefault(subject, Set.of()));
    }
    outdated.forEach(this::search);
    if (layout.paired == 2) {
      changed.forEach(subject -> offerToOwners(subject, outdated));
    }
  }

  /** Finds the uncertain rows for a new set of parameter values, in a query without Self. */
  void start(BoundQuery binding) {
    if (active) {
      subjects.all().forEach(subject -> search(new QuerySubjectKey(binding, subject)));
    }
  }

  void stop(BoundQuery binding) {
    for (UncertaintyKind kind : KINDS) {
      Map<WatchedSubject, WatchedSubject> gone = examples.remove(new QueryDoubtKey(binding, kind));
      if (gone != null) {
        count -= gone.size();
        gone.forEach((own, other) -> unlink(new QuerySubjectKey(binding, own), other));
      }
    }
  }

  private void reindex(WatchedSubject subject) {
    visits++;
    if (index != null) {
      index.reindex(subject, subject.status.silent && subject.status.uncertain);
    }
  }

  private void offerToOwners(WatchedSubject other, Set<QuerySubjectKey> searched) {
    offer(other, 1 - ownSide);
    for (WatchedSubject own : offered) {
      if (own.status.uncertain || other.status.uncertain) {
        for (BoundQuery binding : bindings.of(own, own)) {
          QuerySubjectKey owner = new QuerySubjectKey(binding, own);
          if (!searched.contains(owner)) {
            note(owner, other);
          }
        }
      }
    }
  }

  private void note(QuerySubjectKey owner, WatchedSubject other) {
    for (UncertaintyKind kind : KINDS) {
      QueryDoubtKey doubt = new QueryDoubtKey(owner.binding, kind);
      if (!examples.getOrDefault(doubt, Map.of()).containsKey(owner.subject)
          && leavesDoubt(kind, owner, other)) {
        keep(owner, kind, other);
        link(owner, other);
      }
    }
  }

  private void search(QuerySubjectKey owner) {
    offer(owner.subject, ownSide);
    offered.removeIf(other -> !owner.subject.status.uncertain && !other.status.uncertain);
    List<WatchedSubject> kept = new ArrayList<>();
    for (UncertaintyKind kind : KINDS) {
      WatchedSubject found = null;
      for (int i = 0; found == null && i < offered.size(); i++) {
        found = leavesDoubt(kind, owner, offered.get(i)) ? offered.get(i) : null;
      }
      keep(owner, kind, found);
      if (found != null) {
        kept.add(found);
      }
    }
    // Links after the loop: keep() may unlink a subject that is the example of two doubts.
    kept.forEach(other -> link(owner, other));
  }

  private void offer(WatchedSubject subject, int side) {
    offered.clear();
    if (!bindings.isOnSide(subject, side)) {
      return;
    }
    if (layout.sides == 1) {
      offered.add(subject);
    } else if (index != null) {
      index.collect(subject, side, offered);
    } else {
      joinIndex.collect(subject, side, offered);
    }
    visits += offered.size();
  }

  private boolean leavesDoubt(UncertaintyKind kind, QuerySubjectKey owner, WatchedSubject other) {
    SubjectTuple tuple = SubjectTuple.of(ownSide, owner.subject, other);
    return (!layout.bothSelf || other == owner.subject)
        && (layout.sides == 3
            ? related.rowsOf(tuple).stream()
                .anyMatch(row -> evidence.leavesDoubt(kind, owner.binding, row))
            : evidence.leavesDoubt(kind, owner.binding, tuple));
  }

  private void keep(QuerySubjectKey owner, UncertaintyKind kind, @Nullable WatchedSubject other) {
    WatchedSubject before = example(owner.binding, kind);
    if (before == null && other == null) {
      return;
    }
    QueryDoubtKey doubt = new QueryDoubtKey(owner.binding, kind);
    var owners = examples.computeIfAbsent(doubt, first -> new LinkedHashMap<>());
    var old = other == null ? owners.remove(owner.subject) : owners.put(owner.subject, other);
    count += (other == null ? 0 : 1) - (old == null ? 0 : 1);
    if (old != null) {
      unlink(owner, old);
    }
    if (owners.isEmpty()) {
      examples.remove(doubt);
    }
    WatchedSubject after = example(owner.binding, kind);
    if (before == null
        || after == null
        || !before.traits.equals(after.traits)
        || before.status.silent != after.status.silent) {
      owner.binding.watches.forEach(notices::verdictChanged);
    }
  }

  private void link(QuerySubjectKey owner, WatchedSubject other) {
    ownersByExample.computeIfAbsent(other, first -> new HashSet<>()).add(owner);
  }

  private void unlink(QuerySubjectKey owner, WatchedSubject other) {
    ownersByExample.computeIfPresent(
        other, (same, owners) -> owners.remove(owner) && owners.isEmpty() ? null : owners);
  }
}
