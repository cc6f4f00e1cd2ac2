package dev.tendril.query.queries;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.sql.EngineCallFunctions;
import dev.tendril.dpl.sql.LifelogSqlSnapshot;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.duckdb.SuppliedColumn;
import dev.tendril.history.duckdb.SuppliedRows;
import dev.tendril.history.readings.LifelogSql;
import dev.tendril.history.readings.SqlRelation;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.history.state.QueriedStates;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.jspecify.annotations.Nullable;

/**
 * Gives DPL's SQL back end the relations of one snapshot of the lifelog.
 *
 * @param now the time that {@code stale} counts from
 */
record SnapshotSqlLifelog(LifelogSnapshot snapshot, LifelogSql sql, Instant now)
    implements LifelogSqlSnapshot {

  @Override
  public Scan scan(ScanRequest request) {
    SqlRelation relation =
        request.rows() == PlanRelation.RowKind.STATE ? state(request) : history(request);
    return new Scan(
        relation::select,
        relation.items().stream().map(item -> new ScannedItem(item.kinds(), item.scale())).toList(),
        relation.earliest(),
        relation.latest());
  }

  @Override
  public Iterable<SubjectSpan> subjects(List<String> types, @Nullable Set<String> ids) {
    CurrentStates states = snapshot.states();
    return Iterables.transform(
        ids == null ? states.subjects(types) : states.findEach(subjectIds(types, ids)),
        subject -> new SubjectSpan(subject.id(), subject.earliest(), subject.latest()));
  }

  @Override
  public String table(
      List<Map.Entry<String, DuckDBColumnType>> columns,
      Iterable<@Nullable Object[]> rows,
      long count) {
    List<SuppliedColumn<@Nullable Object[]>> supplied = new ArrayList<>();
    for (var column : columns) {
      int index = supplied.size();
      supplied.add(new SuppliedColumn<>(column.getKey(), column.getValue(), row -> row[index]));
    }
    return sql.session()
        .table(new SuppliedRows<>(rows, count, supplied, SnapshotSqlLifelog::bytes));
  }

  @Override
  public String bind(Object value) {
    return sql.session().bind(value);
  }

  @Override
  public void query(String text, Consumer<DuckDBDataChunkReader> chunks) {
    sql.session().install(EngineCallFunctions.class, EngineCallFunctions::register);
    sql.session().query(text, chunks);
  }

  @Override
  public void checkTime() {
    sql.deadline().check();
  }

  private SqlRelation history(ScanRequest request) {
    ReadingFilter filter =
        ReadingFilter.ofTypes(request.types()).from(request.from()).to(request.to());
    Set<String> ids = request.ids();
    return sql.history(ids == null ? filter : filter.ids(ids), request.items());
  }

  private SqlRelation state(ScanRequest request) {
    return sql.state(states(request), snapshot.catalog(), now, request.items());
  }

  private QueriedStates states(ScanRequest request) {
    List<String> types = request.types();
    Set<String> ids = request.ids();
    if (ids == null) {
      List<String> items = request.items().stream().flatMap(List::stream).toList();
      return snapshot.cachedStates(types, items, sql.deadline());
    }

    Iterable<SubjectState> states =
        CurrentStates.statesOf(snapshot.states().findEach(subjectIds(types, ids)));
    // One subject, such as Self, is small enough to hold, and the planner then knows its size.
    return new QueriedStates(ids.size() == 1 ? Lists.newArrayList(states) : states);
  }

  private static List<SubjectId> subjectIds(List<String> types, Set<String> ids) {
    return types.stream().flatMap(type -> ids.stream().map(id -> new SubjectId(type, id))).toList();
  }

  private static int bytes(@Nullable Object[] row) {
    int bytes = 0;
    for (Object cell : row) {
      bytes += cell instanceof String text ? text.length() : Long.BYTES;
    }
    return bytes;
  }
}
