package dev.tendril.history.revisions;

import static dev.tendril.platform.JdbcColumnConverter.instant;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.SubjectId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads the record of corrections, erasures and restorations. It opens no file of readings. */
@Component
public final class RevisionReader {
  /** More than the items of one reading, so that a page holds at least one whole revision. */
  private static final int PAGE_ROWS = 2 * ItemLimits.ITEMS;

  private static final String AFTER =
      """
      SELECT v.serial, v.revised, s.type, s.id, r.time, r.received, lost.item
      FROM lifelog.revisions v
      JOIN lifelog.revised_readings r USING (subject, time, identity)
      JOIN lifelog.subjects s ON s.key = v.subject
      LEFT JOIN LATERAL json_object_keys(v.was_items) lost (item)
        ON r.erased OR r.items -> lost.item IS NULL
      WHERE v.serial > ? ORDER BY v.serial LIMIT ?
      """;

  private static final String LATEST =
      """
      SELECT s.type, s.id, least(r.time, r.received) AS time
      FROM lifelog.revisions v
      JOIN lifelog.revised_readings r USING (subject, time, identity)
      JOIN lifelog.subjects s ON s.key = v.subject
      WHERE (s.type, s.id) IN (SELECT * FROM unnest(?::text[], ?::text[]))
      ORDER BY v.serial DESC LIMIT ?
      """;

  private final JdbcClient db;

  RevisionReader(JdbcClient db) {
    this.db = db;
  }

  /** The next revisions after this serial number, in order, each with all of its items. */
  public List<RevisedItem> after(long serial) {
    List<RevisedItem> rows =
        db.sql(AFTER).params(serial, PAGE_ROWS).query(RevisionReader::revisedItem).list();
    if (rows.size() < PAGE_ROWS) {
      return rows;
    }
    long cutShort = rows.get(rows.size() - 1).serial();
    return rows.stream().filter(row -> row.serial() < cutShort).toList();
  }

  /** Those serial numbers in an inclusive range whose readings are not yet purged or expired. */
  public Set<Long> remaining(long first, long last) {
    return db.sql("SELECT serial FROM lifelog.revisions WHERE serial BETWEEN ? AND ?")
        .params(first, last)
        .query(Long.class)
        .set();
  }

  /** The times, as current state counts them, of the subjects' most recently revised readings. */
  public SetMultimap<SubjectId, Instant> latest(Collection<SubjectId> subjects, int limit) {
    SetMultimap<SubjectId, Instant> times = HashMultimap.create();
    db.sql(LATEST)
        .param(subjects.stream().map(SubjectId::type).toArray(String[]::new))
        .param(subjects.stream().map(SubjectId::id).toArray(String[]::new))
        .param(limit)
        .query(
            (RowCallbackHandler)
                row -> times.put(LifelogRowMappers.subject(row), instant(row, "time")));
    return times;
  }

  private static RevisedItem revisedItem(ResultSet row, int index) throws SQLException {
    return new RevisedItem(
        row.getLong("serial"),
        instant(row, "revised"),
        LifelogRowMappers.subject(row),
        instant(row, "time"),
        instant(row, "received"),
        row.getString("item"));
  }
}
