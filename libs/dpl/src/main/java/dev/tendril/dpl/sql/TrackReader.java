package dev.tendril.dpl.sql;

import static org.duckdb.DuckDBColumnType.BIGINT;
import static org.duckdb.DuckDBColumnType.VARCHAR;

import com.google.common.collect.Lists;
import dev.tendril.dpl.movement.TrackFix;
import dev.tendril.dpl.plan.PlanRelation.RowKind;
import dev.tendril.dpl.sql.LifelogSqlSnapshot.ScanRequest;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/**
 * Reads parts of subjects' tracks, one after another and each in time order. DuckDB sorts them.
 *
 * @param items the spellings of the position, and then of each item that gives its accuracy
 * @param accuracyLimit a fix with a wider or negative accuracy is left out
 */
record TrackReader(LifelogSqlSnapshot lifelog, List<List<String>> items, double accuracyLimit) {
  /** A subject's fixes between two inclusive times, in microseconds. */
  record Part(SubjectId subject, long from, long to) {}

  /** Takes a fix, with the index of its part. */
  interface FixConsumer {
    void accept(int part, TrackFix fix);
  }

  /** About as many as DuckDB sorts in its memory, so that the cost grows in step with the data. */
  private static final long FIXES_A_SORT = 1_000_000;

  /** Devices send 0,0 when they have no fix. */
  private static final String FIXES =
      """
      SELECT part, epoch_us(time), lat0, lon0 FROM (%s) JOIN %s USING (type, id)
      WHERE id BETWEEN %s AND %s AND epoch_us(time) BETWEEN earliest AND latest
        AND (lat0 <> 0 OR lon0 <> 0)%s
      ORDER BY 1, 2""";

  /**
   * Reads the parts, which must be in the order of their subjects' ids.
   *
   * @param all whether no other subject of their types has readings in their times
   */
  void read(List<Part> parts, boolean all, FixConsumer fixes) {
    String readings = scan(parts, all);
    long sorts = parts.size() == 1 ? 1 : count(readings) / FIXES_A_SORT + 1;
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Part part : parts) {
      SubjectId subject = part.subject();
      rows.add(
          new Object[] {(long) rows.size(), subject.type(), subject.id(), part.from(), part.to()});
    }
    OneFixAtATime distinct = new OneFixAtATime(fixes);
    for (var batch : Lists.partition(rows, (int) ((parts.size() + sorts - 1) / sorts))) {
      lifelog.query(select(readings, batch), distinct::read);
    }
    distinct.flush();
  }

  private String scan(List<Part> parts, boolean all) {
    List<String> types = parts.stream().map(part -> part.subject().type()).distinct().toList();
    Set<String> ids =
        all ? null : parts.stream().map(part -> part.subject().id()).collect(Collectors.toSet());
    var from = EpochMicros.toInstant(parts.stream().mapToLong(Part::from).min().orElseThrow());
    var to = EpochMicros.toInstant(parts.stream().mapToLong(Part::to).max().orElseThrow() + 1);
    Set<String> columns = new HashSet<>(List.of("lat0", "lon0"));
    IntStream.range(1, items.size()).forEach(accuracy -> columns.add("n" + accuracy));
    return lifelog
        .scan(new ScanRequest(RowKind.HISTORY, types, ids, from, to, items))
        .select(columns);
  }

  private long count(String readings) {
    long[] count = new long[1];
    lifelog.query(
        "SELECT count(*) FROM (%s)".formatted(readings),
        chunk -> count[0] = chunk.vector(0).getLong(0));
    return count[0];
  }

  private String select(String readings, List<@Nullable Object[]> batch) {
    var columns =
        List.of(
            Map.entry("part", BIGINT),
            Map.entry("type", VARCHAR),
            Map.entry("id", VARCHAR),
            Map.entry("earliest", BIGINT),
            Map.entry("latest", BIGINT));
    String accurate =
        IntStream.range(1, items.size())
            .mapToObj(
                item ->
                    " AND coalesce(n%d, 0) BETWEEN 0 AND %s::DOUBLE"
                        .formatted(item, lifelog.bind(accuracyLimit)))
            .collect(Collectors.joining());
    return FIXES.formatted(
        readings,
        lifelog.table(columns, batch, batch.size()),
        lifelog.bind(String.valueOf(batch.get(0)[2])),
        lifelog.bind(String.valueOf(batch.get(batch.size() - 1)[2])),
        accurate);
  }

  /**
   * Keeps the southernmost of a subject's fixes at one time, so their order of arrival has no
   * effect.
   */
  private static final class OneFixAtATime {
    private final FixConsumer fixes;
    private @Nullable TrackFix held;
    private int heldPart;

    OneFixAtATime(FixConsumer fixes) {
      this.fixes = fixes;
    }

    void read(DuckDBDataChunkReader chunk) {
      DuckDBReadableVector parts = chunk.vector(0);
      DuckDBReadableVector times = chunk.vector(1);
      DuckDBReadableVector lats = chunk.vector(2);
      DuckDBReadableVector lons = chunk.vector(3);
      for (long row = 0, rows = chunk.rowCount(); row < rows; row++) {
        var fix = new TrackFix(times.getLong(row), lats.getDouble(row), lons.getDouble(row));
        add((int) parts.getLong(row), fix);
      }
    }

    private void add(int part, TrackFix fix) {
      if (held == null || part != heldPart || fix.time() != held.time()) {
        flush();
        held = fix;
        heldPart = part;
      } else if (fix.lat() < held.lat() || (fix.lat() == held.lat() && fix.lon() < held.lon())) {
        held = fix;
      }
    }

    void flush() {
      if (held != null) {
        fixes.accept(heldPart, held);
      }
    }
  }
}
