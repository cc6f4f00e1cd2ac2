package dev.tendril.history.segments;

import dev.tendril.history.storage.SegmentFile;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.JdbcColumnConverter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The table that lists the current segments, which are the Parquet files of readings. */
@Component
public final class SegmentManifest {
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

  /** The segments that may hold matching readings, oldest first. */
  public List<Segment> matching(ReadingFilter filter) {
    List<Segment> overlapping =
        db.sql(
                """
                SELECT * FROM lifelog.segments WHERE type = ANY (?) AND latest >= ? AND earliest <= ?
                ORDER BY earliest
                """)
            .params(filter.types.toArray(String[]::new), filter.earliest(), filter.latest())
            .query((row, index) -> segment(row))
            .list();
    return overlapping.stream().filter(segment -> segment.mayMatch(filter)).toList();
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
