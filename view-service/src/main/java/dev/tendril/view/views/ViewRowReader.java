package dev.tendril.view.views;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.results.ResultColumn;
import dev.tendril.results.ResultFile;
import dev.tendril.view.aggregation.CompiledViewQuery;
import java.time.Clock;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.core.type.TypeReference;

/** Reads a view's rows in their order, within the caller's grants. */
@Component
final class ViewRowReader {
  private record SortedRow(String position, Map<String, Object> row) {}

  private static final TypeReference<Map<String, Object>> ROW = new TypeReference<>() {};
  private static final HexFormat HEX = HexFormat.of();

  private final ViewService views;
  private final LifelogReader log;
  private final JdbcClient db;
  private final Clock clock;

  ViewRowReader(ViewService views, LifelogReader log, JdbcClient db, Clock clock) {
    this.views = views;
    this.log = log;
    this.db = db;
    this.clock = clock;
  }

  Page<Map<String, Object>> page(
      String name, ApiCaller caller, @Nullable String where, PagingParams paging) {
    byte[] after = paging.after(HEX::parseHex).orElse(new byte[0]);
    // Use one snapshot, so that the rows belong to the definition whose grants were checked.
    return log.snapshot(
        snapshot -> {
          StoredView view = filled(name, caller);
          try (Stream<SortedRow> rows =
              where == null
                  ? rows(view, after, paging.fetch())
                  : matching(view, after, where, columns(view, snapshot))) {
            return paging
                .page(rows.limit(paging.fetch()).toList(), SortedRow::position)
                .map(SortedRow::row);
          }
        });
  }

  /** Writes all the rows that meet the condition, as of one moment. */
  void write(String name, ApiCaller caller, @Nullable String where, ResultFile file) {
    log.snapshot(
        snapshot -> {
          StoredView view = filled(name, caller);
          List<ResultColumn> columns = columns(view, snapshot);
          file.start(columns);
          try (Stream<SortedRow> rows = matching(view, new byte[0], where, columns)) {
            rows.forEach(
                each ->
                    file.add(columns.stream().map(column -> column.valueIn(each.row())).toList()));
          }
          return file;
        });
  }

  private StoredView filled(String name, ApiCaller caller) {
    StoredView view = views.get(name, caller);
    if (view.problem() != null) {
      throw ApiException.conflict("View '%s' has failed. %s".formatted(name, view.problem()));
    }
    if (!view.filled()) {
      throw beingFilled(view);
    }
    return view;
  }

  /** The columns come from the query, so rows that an earlier one made cannot be read by them. */
  private static List<ResultColumn> columns(StoredView view, LifelogSnapshot snapshot) {
    CompiledViewQuery query = new CompiledViewQuery(view.query(), snapshot.catalog());
    if (!query.basis().equals(view.basis())) {
      throw beingFilled(view);
    }
    return query.columns();
  }

  private static ApiException beingFilled(StoredView view) {
    return new ApiException(
        503, "View '%s' is being filled. Try again shortly.".formatted(view.name()));
  }

  private Stream<SortedRow> matching(
      StoredView view, byte[] after, @Nullable String where, List<ResultColumn> columns) {
    Predicate<Map<String, Object>> wanted =
        where == null
            ? row -> true
            : new ViewRowCondition(where, view.name(), columns, clock.instant());
    return rows(view, after, Long.MAX_VALUE).filter(each -> wanted.test(each.row()));
  }

  private Stream<SortedRow> rows(StoredView view, byte[] after, long limit) {
    return db
        .sql(
            "SELECT position, output FROM groups WHERE view = ? AND position > ? ORDER BY position LIMIT ?")
        .params(view.key(), after, limit)
        .withFetchSize(1_000)
        .query(
            (row, index) ->
                new SortedRow(
                    HEX.formatHex(row.getBytes(1)),
                    JsonMappers.TEXT.readValue(row.getString(2), ROW)))
        .stream();
  }
}
