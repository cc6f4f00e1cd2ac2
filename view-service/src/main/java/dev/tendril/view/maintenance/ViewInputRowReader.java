package dev.tendril.view.maintenance;

import static dev.tendril.platform.JdbcColumnConverter.instant;
import static dev.tendril.platform.JdbcColumnConverter.timestamp;

import dev.tendril.dpl.sql.LastHeardSql;
import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.view.aggregation.CompiledViewQuery;
import dev.tendril.view.aggregation.SubjectTimeRange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Streams the readings or subjects that a view aggregates, from the caller's open snapshot. */
@Component
final class ViewInputRowReader {
  @FunctionalInterface
  interface RowConsumer {
    void row(SubjectId subject, Instant time, ItemValues items);
  }

  /** Selects only the items that the view reads, since a row's items may take a megabyte. */
  private static final String SELECT =
      """
      SELECT type, id, %s AS time, (
        SELECT coalesce(jsonb_object_agg(item, items -> item), '{}') FROM unnest(?::text[]) item
      ) AS items
      """;

  /** A small fetch size, since even the selected items may be large. */
  private static final int ROWS_AT_ONCE = 50;

  private final JdbcClient db;

  ViewInputRowReader(JdbcClient db) {
    this.db = db;
  }

  /** Streams at least the rows within {@code extent}, or all rows if it is null. */
  void scan(CompiledViewQuery aggregation, @Nullable SubjectTimeRange extent, RowConsumer each) {
    List<Object> values = new ArrayList<>();
    StringBuilder sql = new StringBuilder(select(aggregation, values) + "FROM published.");
    sql.append(aggregation.overHistory() ? "readings" : "subjects");
    SubjectId subject = extent == null ? null : extent.subject();
    if (subject == null) {
      sql.append(" WHERE type = ANY (?)");
      values.add(aggregation.types().toArray(String[]::new));
    } else {
      sql.append(" WHERE type = ? AND id = ?");
      values.addAll(List.of(subject.type(), subject.id()));
    }
    if (extent != null && aggregation.overHistory()) {
      sql.append(" AND time BETWEEN ? AND ?");
      values.add(timestamp(EpochMicros.toInstant(extent.first())));
      values.add(timestamp(EpochMicros.toInstant(extent.last())));
    }
    stream(sql.toString(), values, each);
  }

  /** Streams the current state of the given subjects, skipping any that have none. */
  void states(CompiledViewQuery aggregation, Collection<SubjectId> subjects, RowConsumer each) {
    List<Object> values = new ArrayList<>();
    String select = select(aggregation, values);
    values.add(subjects.stream().map(SubjectId::type).toArray(String[]::new));
    values.add(subjects.stream().map(SubjectId::id).toArray(String[]::new));
    String from =
        "FROM published.subjects WHERE (type, id) IN (SELECT * FROM unnest(?::text[], ?::text[]))";
    stream(select + from, values, each);
  }

  /** Returns the SELECT clause, and appends its bind parameters to {@code values}. */
  private static String select(CompiledViewQuery aggregation, List<Object> values) {
    String staticItems = aggregation.staticItems();
    if (staticItems != null) {
      values.add(staticItems);
    }
    values.add(aggregation.spellings().toArray(String[]::new));
    return SELECT.formatted(
        staticItems == null ? "time" : "COALESCE(%s, time)".formatted(LastHeardSql.of("?")));
  }

  private void stream(String sql, List<Object> values, RowConsumer each) {
    RowCallbackHandler reader =
        row ->
            each.row(
                LifelogRowMappers.subject(row),
                instant(row, "time"),
                LifelogRowMappers.items(row, "items"));
    db.sql(sql).params(values).withFetchSize(ROWS_AT_ONCE).query(reader);
  }
}
