package dev.tendril.filter.quarantine;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Batch.Rejected;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.core.type.TypeReference;

/** Stores rejected readings until they are replayed, deleted or purged. */
@Component
public final class QuarantineRepository {
  /** Approximate size limit of a query's result, since one reading may be a megabyte. */
  private static final int MAX_PAGE_BYTES = 8 << 20;

  private final JdbcClient db;
  private final JdbcTemplate batches;
  private final TransactionTemplate transactions;
  private final PurgedSubjectRepository tombstones;

  QuarantineRepository(
      JdbcClient db,
      JdbcTemplate batches,
      TransactionTemplate transactions,
      PurgedSubjectRepository tombstones) {
    this.db = db;
    this.batches = batches;
    this.transactions = transactions;
    this.tombstones = tombstones;
  }

  /** Stores the batch's rejected readings, if it has any. Storing them twice has no effect. */
  public void saveRejected(Batch batch) {
    if (batch.parts().stream().allMatch(part -> part.rejected().isEmpty())) {
      return;
    }
    String insert =
        """
        INSERT INTO quarantine (source, type, subject, reception, part, place, received,
          line, message, raw, readable, options)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING
        """;
    transactions.executeWithoutResult(status -> batches.batchUpdate(insert, rows(batch)));
  }

  /** Lists readings after an id, oldest first. The size limit never cuts a page below 2 rows. */
  List<QuarantinedReading> after(String source, long id, @Nullable String reception, int limit) {
    return read(source, "id > ? AND reception = coalesce(?, reception)", limit, id, reception);
  }

  List<QuarantinedReading> replayable(String source, @Nullable String reception, int limit) {
    return read(source, "readable AND reception = coalesce(?, reception)", limit, reception);
  }

  Optional<QuarantinedReading> find(String source, long id) {
    return read(source, "id = ?", 1, id).stream().findFirst();
  }

  void delete(String source, List<Long> ids) {
    db.sql("DELETE FROM quarantine WHERE source = ? AND id = ANY (?)")
        .params(source, ids.stream().mapToLong(Long::longValue).toArray())
        .update();
  }

  int deleteAll(String source, @Nullable String reception) {
    return db.sql("DELETE FROM quarantine WHERE source = ? AND reception = coalesce(?, reception)")
        .param(source)
        .param(reception)
        .update();
  }

  void expire(String source, Instant before) {
    db.sql("DELETE FROM quarantine WHERE source = ? AND received < ?")
        .params(source, Timestamp.from(before))
        .update();
  }

  /** Deletes the subject's rows, and unparsed or subjectless rows that mention its id. */
  void deleteSubject(SubjectId subject) {
    String escaped = subject.id().replaceAll("\\p{Punct}", "\\\\$0");
    db.sql(
            """
            DELETE FROM quarantine WHERE type = ? AND (subject = ?
              OR ((subject IS NULL OR NOT readable) AND raw ~ ('(^|[\\s",;|])' || ? || '($|[\\s",;|])')))
            """)
        .params(NameRules.fold(subject.type()), subject.id(), escaped)
        .update();
  }

  private List<@Nullable Object[]> rows(Batch batch) {
    PurgedSubjectRepository.PurgeTimes purged = tombstones.of(batch);
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Batch.Part part : batch.parts()) {
      for (int place = 0; place < part.rejected().size(); place++) {
        Rejected reading = part.rejected().get(place);
        Map<String, String> options = reading.options();
        if (!purged.covers(reading, part.received())) {
          rows.add(
              new @Nullable Object[] {
                batch.shard().source(),
                NameRules.fold(batch.type()),
                reading.subject(),
                part.reception(),
                part.index(),
                place,
                Timestamp.from(part.received()),
                reading.line(),
                reading.message(),
                reading.raw(),
                QuarantinedReading.parse(reading.raw()) != null,
                options == null ? null : JsonMappers.TEXT.writeValueAsString(options)
              });
        }
      }
    }
    return rows;
  }

  private List<QuarantinedReading> read(
      String source, String condition, int limit, @Nullable Object... values) {
    return db.sql(
            """
            SELECT * FROM (
              SELECT *, sum(octet_length(raw)) OVER (ORDER BY id) AS bytes
              FROM (SELECT * FROM quarantine WHERE source = ? AND %s ORDER BY id LIMIT %d) page
            ) sized WHERE bytes - octet_length(raw) < %d ORDER BY id
            """
                .formatted(condition, limit, MAX_PAGE_BYTES))
        .param(source)
        .params(values)
        .query(QuarantineRepository::held)
        .list();
  }

  private static QuarantinedReading held(ResultSet row, int index) throws SQLException {
    String raw = row.getString("raw");
    String options = row.getString("options");
    Object reading = QuarantinedReading.parse(raw);
    return new QuarantinedReading(
        row.getLong("id"),
        row.getString("reception"),
        row.getTimestamp("received").toInstant(),
        row.getLong("line"),
        row.getString("message"),
        row.getString("subject"),
        reading,
        reading == null ? raw : null,
        options == null ? Map.of() : JsonMappers.TEXT.readValue(options, new TypeReference<>() {}));
  }
}
