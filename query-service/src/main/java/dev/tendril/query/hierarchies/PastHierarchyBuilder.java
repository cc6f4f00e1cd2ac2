package dev.tendril.query.hierarchies;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.duckdb.QueryLimitException;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.model.SubjectState;
import dev.tendril.xpath.gathering.LocalHierarchyStore;
import dev.tendril.xpath.language.CompiledXPath;
import dev.tendril.xpath.language.XPathBudget;
import dev.tendril.xpath.language.XPathLimitException;
import dev.tendril.xpath.tree.HierarchyBranch;
import dev.tendril.xpath.tree.HierarchyPath;
import dev.tendril.xpath.tree.SubjectLeaf;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Rebuilds a hierarchy's tree at a past time from stored readings, asking no other instance. */
@Component
final class PastHierarchyBuilder {
  private final LifelogReader lifelog;

  PastHierarchyBuilder(LifelogReader lifelog) {
    this.lifelog = lifelog;
  }

  /**
   * Returns a tree with at least the subjects that the XPath can reach. Readings count as they
   * stood at that time. One dated earlier that arrived later, as in an import, counts as it is now.
   */
  HierarchyBranch tree(
      StoredHierarchy hierarchy, CompiledXPath xpath, Instant at, XPathBudget budget) {
    QueryDeadline deadline = new QueryDeadline(budget.limit());
    try {
      return lifelog.snapshot(
          snapshot -> {
            var replay = new ReadingFolder(hierarchy.placer(snapshot.catalog()), xpath.ancestor());
            ReadingFilter filter =
                ReadingFilter.ofTypes(hierarchy.family(snapshot.catalog()))
                    .revisedAsOf(at)
                    .order(ReadingOrder.SUBJECT_ARRIVAL);
            snapshot
                .readings()
                .until(deadline)
                .forEach(
                    filter,
                    reading -> {
                      budget.spend(16);
                      if (!SubjectState.effective(reading.time(), reading.received()).isAfter(at)) {
                        replay.add(reading);
                      }
                    });
            return replay.tree();
          });
    } catch (QueryLimitException e) {
      throw XPathLimitException.pastTime(budget.limit());
    }
  }

  /** Folds each subject's readings into its state, by the same rules as the lifelog. */
  private static final class ReadingFolder {
    private final Function<SubjectState, SubjectLeaf> placer;
    private final HierarchyPath within;
    private final List<SubjectLeaf> subjects = new ArrayList<>();
    private @Nullable SubjectState state;
    private long weight;

    ReadingFolder(Function<SubjectState, SubjectLeaf> placer, HierarchyPath within) {
      this.placer = placer;
      this.within = within;
    }

    void add(LoggedReading reading) {
      if (state != null && state.subject().equals(reading.subject())) {
        state = state.with(reading.time(), reading.received(), reading.values());
      } else {
        keep();
        state =
            SubjectState.of(
                reading.subject(), reading.time(), reading.received(), reading.values());
      }
    }

    HierarchyBranch tree() {
      keep();
      return HierarchyBranch.of(subjects);
    }

    private void keep() {
      SubjectLeaf subject = state == null ? null : placer.apply(state);
      if (subject != null && within.contains(subject.parent().child(subject.id()))) {
        subjects.add(subject);
        weight += subject.weight();
        LocalHierarchyStore.checkWeight(weight);
      }
    }
  }
}
