package dev.tendril.query.hierarchies;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeFeed;
import dev.tendril.history.log.LifelogRowMappers;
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
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Finds a hierarchy's changed subjects in the change log, and loads their full current state. The
 * logged reading is not enough: it may move a subject into a subtree whose instance has never seen
 * the subject's other values.
 */
@Component
final class HierarchyChangeReader {
  private static final int IDS_AT_ONCE = 5_000;

  private final LifelogReader lifelog;
  private final ChangeFeed feed;
  private final JdbcClient db;

  HierarchyChangeReader(LifelogReader lifelog, ChangeFeed feed, JdbcClient db) {
    this.lifelog = lifelog;
    this.feed = feed;
    this.db = db;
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
              number, snapshot.number(), Duration.ZERO, set -> set.changes().forEach(note));
          boolean wanted = share.places().containsValue(true);
          List<SubjectLeaf> states =
              wanted ? states(touched, hierarchy.placer(snapshot.catalog()), share) : List.of();
          return new HierarchyDelta(
              Math.max(number, snapshot.number()), touched, states, revised.get());
        });
  }

  /** The last change number that this instance has received. The log may be slightly ahead. */
  long feedHead() {
    return feed.head();
  }

  private List<SubjectLeaf> states(
      Set<SubjectId> subjects,
      Function<SubjectState, SubjectLeaf> placer,
      SubtreeMap<Boolean> share) {
    List<SubjectLeaf> states = new ArrayList<>();
    var idsByType =
        subjects.stream().collect(groupingBy(SubjectId::type, mapping(SubjectId::id, toList())));
    for (var ofType : idsByType.entrySet()) {
      for (List<String> ids : Lists.partition(ofType.getValue(), IDS_AT_ONCE)) {
        String sql = "SELECT * FROM published.subjects WHERE type = ? AND id = ANY (?)";
        var select = db.sql(sql).params(ofType.getKey(), ids.toArray(String[]::new));
        var found = select.query((row, index) -> placer.apply(LifelogRowMappers.state(row))).list();
        found.stream().filter(subject -> share.at(subject.parent())).forEach(states::add);
      }
    }
    return states;
  }
}
