package dev.tendril.history.segments;

import static java.util.stream.Collectors.joining;
import static org.duckdb.DuckDBColumnType.BIGINT;
import static org.duckdb.DuckDBColumnType.VARCHAR;

import com.google.common.collect.Lists;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.duckdb.SuppliedColumn;
import dev.tendril.history.duckdb.SuppliedRows;
import dev.tendril.model.EpochMicros;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Gives readings to DuckDB as a SELECT with the columns of a new segment (a file of readings). */
final class SegmentSelects {
  private SegmentSelects() {}

  static String ofReadings(
      DuckDbSession session, SegmentLayout layout, Iterable<LoggedReading> readings) {
    List<SuppliedColumn<LoggedReading>> columns = new ArrayList<>();
    columns.add(new SuppliedColumn<>("id", VARCHAR, row -> row.subject().id()));
    columns.add(new SuppliedColumn<>("time", BIGINT, row -> EpochMicros.of(row.time())));
    columns.add(new SuppliedColumn<>("identity", BIGINT, LoggedReading::identity));
    columns.add(new SuppliedColumn<>("received", BIGINT, row -> EpochMicros.of(row.received())));
    columns.add(new SuppliedColumn<>("arrival", BIGINT, LoggedReading::arrival));
    columns.add(new SuppliedColumn<>("source", VARCHAR, LoggedReading::source));
    columns.add(new SuppliedColumn<>("algorithm", BIGINT, row -> (long) row.algorithm()));
    columns.addAll(layout.columns(LoggedReading::values));
    return select(session, new SuppliedRows<>(readings, 0, columns, LoggedReading::footprint));
  }

  /** The rows must be all those of their batches, in order. */
  static String ofBatches(DuckDbSession session, SegmentLayout layout, Iterable<BatchRow> rows) {
    List<SuppliedColumn<BatchRow>> columns = new ArrayList<>();
    columns.add(new SuppliedColumn<>("id", VARCHAR, BatchRow::id));
    columns.add(new SuppliedColumn<>("time", BIGINT, BatchRow::timeMicros));
    columns.add(new SuppliedColumn<>("identity", BIGINT, BatchRow::identity));
    columns.add(new SuppliedColumn<>("received", BIGINT, row -> EpochMicros.of(row.received())));
    columns.add(new SuppliedColumn<>("arrival", BIGINT, BatchRow::arrival));
    columns.add(new SuppliedColumn<>("source", VARCHAR, row -> row.batch().source()));
    columns.add(new SuppliedColumn<>("algorithm", BIGINT, row -> (long) row.algorithm()));
    columns.addAll(layout.columns(BatchRow::values, BatchItemReader::new));
    return select(session, new SuppliedRows<>(rows, 0, columns, row -> layout.widest()));
  }

  /** Every item of the new layout and of the segments must have columns. */
  static String ofFiles(
      DuckDbSession session, SegmentLayout layout, List<Segment> segments, List<Path> paths) {
    // One scan, since each branch of a UNION would hold sort buffers of its own.
    return """
        SELECT id, time, identity, received, arrival, source, algorithm%s
        FROM read_parquet([%s], union_by_name = true, hive_partitioning = false)
        """
        .formatted(
            layout.convertedFrom(Lists.transform(segments, Segment::layout)),
            paths.stream().map(path -> session.bind(path.toString())).collect(joining(", ")));
  }

  private static String select(DuckDbSession session, SuppliedRows<?> rows) {
    return "SELECT * REPLACE (make_timestamp(time) AS time, make_timestamp(received) AS received)"
        + " FROM "
        + session.table(rows);
  }
}
