package dev.tendril.history;

import com.google.common.base.Suppliers;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.readings.ReadingHistory;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.history.state.QueriedStates;
import dev.tendril.history.state.TypeStateCache;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.types.TypeCatalogReader;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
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
      JdbcClient db,
      LifelogHead head,
      ChangeLogReader log,
      TypeStateCache typeStates,
      SegmentCache segments) {
    this.typeStates = typeStates;
    this.log = log;
    this.head = head;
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

  /** The current states of a type and its subtypes, by type and id, read a page at a time. */
  public Iterable<SubjectState> statesOf(String type) {
    return states.ofTypes(catalog().familyNames(type));
  }

  /**
   * The current states of exactly these types, in no order, for queries that read them again and
   * again. They come from the cache, unless it cannot give these items.
   */
  public QueriedStates cachedStates(
      Collection<String> types, Collection<String> items, QueryDeadline deadline) {
    var reader = new TypeStateCache.Reader(head, states, log, deadline);
    List<SubjectState> rows = new ArrayList<>();
    List<QueriedStates.FiledType> filed = new ArrayList<>();
    for (String type : types) {
      var cached = typeStates.states(type, catalog().staticProperties(type), reader);
      if (cached.isEmpty()) {
        return new QueriedStates(states.ofTypes(types));
      }
      cached.get().rows().forEach(rows::add);
      filed.addAll(cached.get().filed());
    }
    return filed.stream().allMatch(type -> type.files().haveColumnsFor(items))
        ? new QueriedStates(rows, filed)
        : new QueriedStates(states.ofTypes(types));
  }
}
