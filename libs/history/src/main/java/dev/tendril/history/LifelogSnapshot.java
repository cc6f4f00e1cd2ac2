package dev.tendril.history;

import com.google.common.base.Suppliers;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.readings.LifelogSql;
import dev.tendril.history.readings.ReadingHistory;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.history.state.TypeStateCache;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.types.TypeCatalogReader;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * A view of the lifelog that has every change up to {@link #number} and none after. It is bound to
 * its transaction's connection, so other threads, such as DuckDB's, may read it too.
 */
public final class LifelogSnapshot {
  private final ChangeLogReader log;
  private final LifelogHead head;
  private final Supplier<TypeCatalog> catalog;
  private final CurrentStates states;
  private final TypeStateCache typeStates;
  private final ReadingHistory readings;

  LifelogSnapshot(
      JdbcClient db, ChangeLogReader log, TypeStateCache typeStates, SegmentCache segments) {
    this.typeStates = typeStates;
    this.log = log;
    head = log.head();
    catalog = Suppliers.memoize(new TypeCatalogReader(db)::catalog);
    states = new CurrentStates(db, log);
    readings = new ReadingHistory(db, log, head, segments);
  }

  public long number() {
    return head.number();
  }

  public LifelogHead head() {
    return head;
  }

  public TypeCatalog catalog() {
    return catalog.get();
  }

  public ChangeLogReader log() {
    return log;
  }

  public CurrentStates states() {
    return states;
  }

  public ReadingHistory readings() {
    return readings;
  }

  /** Starts a user's SQL query, which is stopped after the time limit. Close it in the snapshot. */
  public LifelogSql sql(Duration timeLimit) {
    return readings.sql(timeLimit);
  }

  /** The current states of a type and its subtypes, by type and id, read a page at a time. */
  public Iterable<SubjectState> statesOf(String type) {
    return states.ofTypes(catalog().familyNames(type));
  }

  /**
   * The current states of exactly these types, in no order, for queries that read them again and
   * again. They are a list if they fit the cache, and else are read at each iteration.
   */
  public Iterable<SubjectState> cachedStates(Collection<String> types) {
    List<SubjectState> all = new ArrayList<>();
    for (String type : types) {
      var subjects = typeStates.subjects(type, head, states, log);
      if (subjects.isEmpty()) {
        return states.ofTypes(types);
      }
      CurrentStates.statesOf(subjects.get()).forEach(all::add);
    }
    return all;
  }
}
