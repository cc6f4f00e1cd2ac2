package dev.tendril.query.hierarchies;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.xpath.gathering.LocalHierarchyStore;
import dev.tendril.xpath.language.CompiledXPath;
import dev.tendril.xpath.language.XPathBudget;
import dev.tendril.xpath.language.XPathLimitException;
import dev.tendril.xpath.tree.HierarchyBranch;
import dev.tendril.xpath.tree.HierarchyPath;
import dev.tendril.xpath.tree.SubjectLeaf;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Rebuilds a hierarchy's tree at a past time from stored readings, asking no other instance. */
@Component
final class PastHierarchyBuilder {
  /**
   * Selects readings as they stood at the given time, before later corrections and erasures. A
   * reading dated earlier that arrived later, as in an import, is selected as it stands now.
   */
  private static final String READINGS =
      """
      SELECT type, id, time, received, items FROM published.versions, (SELECT ?::timestamptz) past (at)
      WHERE type = ANY (?) AND least(time, received) <= at
        AND CASE WHEN received <= at THEN since <= at AND at < until ELSE until = 'infinity' END
      ORDER BY type, id, arrival
      """;

  private static final String CANCELLED = "57014";

  private final LifelogReader lifelog;
  private final JdbcClient db;

  PastHierarchyBuilder(LifelogReader lifelog, JdbcClient db) {
    this.lifelog = lifelog;
    this.db = db;
  }

  /** Returns a tree with at least the subjects that the XPath can reach. */
  HierarchyBranch tree(
      StoredHierarchy hierarchy, CompiledXPath xpath, Instant at, XPathBudget budget) {
    try {
      return lifelog.snapshot(
          snapshot -> {
            var replay =
                new ReadingFolder(hierarchy.placer(snapshot.catalog()), xpath.ancestor(), budget);
            db.sql("SET LOCAL statement_timeout = " + budget.limit().toMillis()).update();
            // The SQL view's cost estimate triggers JIT, which takes longer than a small query.
            db.sql("SET LOCAL jit = off").update();
            db.sql(READINGS)
                .param(JdbcColumnConverter.timestamp(at))
                .param(hierarchy.family(snapshot.catalog()).toArray(String[]::new))
                .withFetchSize(100)
                .query(replay);
            return replay.tree();
          });
    } catch (DataAccessException e) {
      if (e.getCause() instanceof SQLException sql && CANCELLED.equals(sql.getSQLState())) {
        throw XPathLimitException.pastTime(budget.limit());
      }
      throw e;
    }
  }

  /** Folds each subject's readings into its state, by the same rules as the lifelog. */
  private static final class ReadingFolder implements RowCallbackHandler {
    private final Function<SubjectState, SubjectLeaf> placer;
    private final HierarchyPath within;
    private final XPathBudget budget;
    private final List<SubjectLeaf> subjects = new ArrayList<>();
    private @Nullable SubjectState state;
    private long weight;

    ReadingFolder(
        Function<SubjectState, SubjectLeaf> placer, HierarchyPath within, XPathBudget budget) {
      this.placer = placer;
      this.within = within;
      this.budget = budget;
    }

    @Override
    public void processRow(ResultSet row) throws SQLException {
      budget.spend(16);
      SubjectId subject = LifelogRowMappers.subject(row);
      Instant time = JdbcColumnConverter.instant(row, "time");
      Instant received = JdbcColumnConverter.instant(row, "received");
      ItemValues items = LifelogRowMappers.items(row, "items");
      if (state != null && state.subject().equals(subject)) {
        state = state.with(time, received, items);
      } else {
        keep();
        state = SubjectState.of(subject, time, received, items);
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
