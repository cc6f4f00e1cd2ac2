package dev.tendril.history.segments;

import dev.tendril.history.storage.SegmentFile;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.JdbcColumnConverter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.ResultSetExtractor;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The table that lists the current segments, which are the Parquet files of readings. */
@Component
public final class SegmentManifest {
  /**
   * The segments that may hold a filter's readings, oldest first, and which other tables a reader
   * must consult.
   *
   * @param anyRevised false if no reading at all has been corrected or erased
   * @param anyDeleted false if no deletion is waiting for compaction
   */
  public record Listing(List<Segment> segments, boolean anyRevised, boolean anyDeleted) {}

  private static final String LISTING =
      """
      SELECT s.*, EXISTS (SELECT FROM lifelog.revised_readings) AS any_revised,
        EXISTS (SELECT FROM lifelog.deletions) AS any_deleted
      FROM (SELECT) always
      LEFT JOIN lifelog.segments s ON type = ANY (?) AND latest >= ? AND earliest <= ?
      ORDER BY earliest
      """;

  private final JdbcClient db;

  public SegmentManifest(JdbcClient db) {
    this.db = db;
  }

  /** By type, and then oldest first. */
  public List<Segment> all() {
    return db.sql("SELECT * FROM lifelog.segments ORDER BY type, earliest, first_arrival")
        .query((row, index) -> segment(row))
        .list();
  }

  public Listing matching(ReadingFilter filter) {
    ResultSetExtractor<Listing> listing =
        row -> {
          row.next();
          boolean anyRevised = row.getBoolean("any_revised");
          boolean anyDeleted = row.getBoolean("any_deleted");
          List<Segment> segments = new ArrayList<>();
          for (boolean more = row.getString("type") != null; more; more = row.next()) {
            segments.add(segment(row));
          }
          segments.removeIf(segment -> !segment.mayMatch(filter));
          return new Listing(segments, anyRevised, anyDeleted);
        };
    return db.sql(LISTING)
        .params(filter.types.toArray(String[]::new), filter.earliest(), filter.latest())
        .query(listing);
  }

  public void add(Segment segment) {
    db.sql(
            """
            INSERT INTO lifelog.segments (id, bytes, checksum, type, readings, first_id, last_id,
              earliest, latest, first_arrival, last_arrival, sources, layout)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?::jsonb)
            """)
        .params(segment.id(), segment.file().bytes(), segment.file().checksum())
        .params(segment.type(), segment.readings(), segment.firstId(), segment.lastId())
        .params(EpochMicros.of(segment.earliest()), EpochMicros.of(segment.latest()))
        .params(segment.firstArrival(), segment.lastArrival())
        .param(segment.sources().toArray(String[]::new))
        .param(JsonMappers.TEXT.writeValueAsString(segment.layout()))
        .update();
  }

  /** Returns how many of them were still listed. */
  public int remove(Collection<Segment> segments) {
    return db.sql("DELETE FROM lifelog.segments WHERE id = ANY (?)")
        .param(segments.stream().map(Segment::id).toArray(UUID[]::new))
        .update();
  }

  private static Segment segment(ResultSet row) throws SQLException {
    return new Segment(
        new SegmentFile(
            JdbcColumnConverter.uuid(row, "id"), row.getLong("bytes"), row.getInt("checksum")),
        row.getString("type"),
        row.getLong("readings"),
        row.getString("first_id"),
        row.getString("last_id"),
        EpochMicros.toInstant(row.getLong("earliest")),
        EpochMicros.toInstant(row.getLong("latest")),
        row.getLong("first_arrival"),
        row.getLong("last_arrival"),
        JdbcColumnConverter.texts(row, "sources"),
        JdbcColumnConverter.json(row, "layout", SegmentLayout.class));
  }
}
