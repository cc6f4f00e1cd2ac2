package dev.tendril.filter.quarantine;

import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Batch.Rejected;
import dev.tendril.platform.trust.HashFunctions;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/**
 * Stores hashes of purged (permanently deleted) subjects, so that their late rejected readings are
 * not saved. Call it in a transaction: table locks stop a save from overlapping a purge.
 */
@Component
final class PurgedSubjectRepository {
  /** The purge time of each purged subject in a batch, by subject id without the type. */
  record PurgeTimes(Map<String, Instant> times) {
    /** Whether to discard the reading because it predates its subject's purge. */
    boolean covers(Rejected reading, Instant received) {
      Instant purged = reading.subject() == null ? null : times.get(reading.subject());
      return purged != null && !(received.isAfter(purged) && timeOf(reading).isAfter(purged));
    }

    private static Instant timeOf(Rejected reading) {
      JsonNode json = QuarantinedReading.parse(reading.raw());
      try {
        return Instant.parse(json == null ? "" : json.path("time").stringValue(""));
      } catch (DateTimeParseException e) {
        return Instant.MIN;
      }
    }
  }

  private final JdbcClient db;

  PurgedSubjectRepository(JdbcClient db) {
    this.db = db;
  }

  void add(SubjectId subject, Instant purged) {
    db.sql("LOCK tombstones IN EXCLUSIVE MODE").update();
    db.sql(
            """
            INSERT INTO tombstones AS t (subject_hash, purged) VALUES (?, ?)
            ON CONFLICT (subject_hash) DO UPDATE SET purged = greatest(t.purged, excluded.purged)
            """)
        .params(HashFunctions.tombstone(subject), Timestamp.from(purged))
        .update();
  }

  PurgeTimes of(Batch batch) {
    Map<String, String> subjects = new HashMap<>();
    batch.parts().stream()
        .flatMap(part -> part.rejected().stream())
        .map(Rejected::subject)
        .filter(Objects::nonNull)
        .distinct()
        .forEach(
            id -> subjects.put(HashFunctions.tombstoneHex(new SubjectId(batch.type(), id)), id));
    Map<String, Instant> times = new HashMap<>();
    db.sql("LOCK tombstones IN SHARE MODE").update();
    db.sql(
            """
            SELECT hash, purged FROM unnest(?::text[]) hash
            JOIN tombstones ON subject_hash = decode(hash, 'hex')
            """)
        .param(subjects.keySet().toArray(String[]::new))
        .query(
            row -> {
              times.put(subjects.get(row.getString(1)), row.getTimestamp(2).toInstant());
            });
    return new PurgeTimes(times);
  }
}
