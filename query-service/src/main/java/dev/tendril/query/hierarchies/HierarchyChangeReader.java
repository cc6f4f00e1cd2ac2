package dev.tendril.query.hierarchies;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.log.ChangeFeed;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.xpath.gathering.HierarchyDelta;
import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.tree.SubjectLeaf;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/**
 * Finds a hierarchy's changed subjects in the change log, and loads their full current state. The
 * logged reading is not enough: it may move a subject into a subtree whose instance has never seen
 * the subject's other values.
 */
@Component
final class HierarchyChangeReader {
  private final LifelogReader lifelog;
  private final ChangeFeed feed;

  HierarchyChangeReader(LifelogReader lifelog, ChangeFeed feed) {
    this.lifelog = lifelog;
    this.feed = feed;
  }

  /**
   * Returns the changes between a change number and the end of the log.
   *
   * @param share the subtrees to load subjects for; with none, only the changed ids are returned
   */
  HierarchyDelta since(long number, StoredHierarchy hierarchy, SubtreeMap<Boolean> share) {
    return lifelog.snapshot(
        snapshot -> {
          Set<String> family = Set.copyOf(hierarchy.family(snapshot.catalog()));
          Set<SubjectId> touched = new HashSet<>();
          AtomicBoolean revised = new AtomicBoolean();
          Consumer<LifelogChange> note =
              change -> {
                if (change instanceof LifelogChange.OfSubject own
                    && family.contains(own.subject().type())) {
                  touched.add(own.subject());
                  revised.compareAndSet(false, !(change instanceof LifelogChange.Added));
                }
              };
          feed.forEach(
              number,
              snapshot.number(),
              Duration.ZERO,
              set -> set.changes(family::contains).forEach(note));
          boolean wanted = share.places().containsValue(true);
          List<SubjectLeaf> states =
              wanted ? states(snapshot, touched, hierarchy, share) : List.of();
          return new HierarchyDelta(
              Math.max(number, snapshot.number()), touched, states, revised.get());
        });
  }

  /** The last change number that this instance has received. The log may be slightly ahead. */
  long feedHead() {
    return feed.head();
  }

  private static List<SubjectLeaf> states(
      LifelogSnapshot snapshot,
      Set<SubjectId> subjects,
      StoredHierarchy hierarchy,
      SubtreeMap<Boolean> share) {
    Function<SubjectState, SubjectLeaf> placer = hierarchy.placer(snapshot.catalog());
    List<SubjectLeaf> states = new ArrayList<>();
    for (SubjectState state : CurrentStates.statesOf(snapshot.states().findEach(subjects))) {
      SubjectLeaf subject = placer.apply(state);
      if (share.at(subject.parent())) {
        states.add(subject);
      }
    }
    return states;
  }
}
