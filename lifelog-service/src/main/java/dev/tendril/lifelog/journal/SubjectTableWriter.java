package dev.tendril.lifelog.journal;

import dev.tendril.history.state.StoredSubject;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Writes the table of subjects, many rows a statement. */
final class SubjectTableWriter {
  private static final int ROWS_AT_ONCE = 2_000;
  private static final long BYTES_AT_ONCE = 8 << 20;

  private static final String UPDATE =
      """
      UPDATE subjects s
      SET time = at_micros(n.time), received = at_micros(n.received), items = n.items::json, older = n.older::jsonb,
        custody = n.custody::jsonb, out_of_service_since = at_micros(n.out_of_service),
        earliest = n.earliest, latest = n.latest, footprint = n.footprint, saved_at = ?
      FROM unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::text[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[])
        n (key, time, received, items, older, custody, out_of_service, earliest, latest, footprint)
      WHERE s.key = n.key
      """;

  private final JdbcClient db;

  SubjectTableWriter(JdbcClient db) {
    this.db = db;
  }

  List<StoredSubject> insert(Collection<SubjectId> ids) {
    return db.sql(
            "INSERT INTO subjects (type, id) SELECT * FROM unnest(?::text[], ?::text[]) RETURNING key, type, id")
        .param(ids.stream().map(SubjectId::type).toArray(String[]::new))
        .param(ids.stream().map(SubjectId::id).toArray(String[]::new))
        .query(
            (row, index) ->
                StoredSubject.withoutReadings(
                    row.getLong(1), new SubjectId(row.getString(2), row.getString(3))))
        .list();
  }

  /** Saves the subjects as they are after the change with this number. */
  void update(Iterable<StoredSubject> subjects, long number) {
    List<StoredSubject> chunk = new ArrayList<>();
    long bytes = 0;
    for (StoredSubject subject : subjects) {
      chunk.add(subject);
      bytes += subject.footprint();
      if (chunk.size() == ROWS_AT_ONCE || bytes >= BYTES_AT_ONCE) {
        updateAtOnce(chunk, number);
        chunk.clear();
        bytes = 0;
      }
    }
    if (!chunk.isEmpty()) {
      updateAtOnce(chunk, number);
    }
  }

  void delete(long key) {
    db.sql("DELETE FROM subjects WHERE key = ?").param(key).update();
  }

  private void updateAtOnce(List<StoredSubject> subjects, long number) {
    int count = subjects.size();
    @Nullable Long[] times = new Long[count];
    @Nullable Long[] arrivals = new Long[count];
    @Nullable String[] items = new String[count];
    @Nullable String[] older = new String[count];
    @Nullable String[] custody = new String[count];
    @Nullable Long[] outOfService = new Long[count];
    for (int i = 0; i < count; i++) {
      StoredSubject subject = subjects.get(i);
      if (subject.custody() != null) {
        custody[i] = JsonMappers.TEXT.writeValueAsString(subject.custody());
      }
      Instant since = subject.outOfServiceSince();
      if (since != null) {
        outOfService[i] = EpochMicros.of(since);
      }
      SubjectState state = subject.state();
      if (state != null) {
        times[i] = EpochMicros.of(state.time());
        arrivals[i] = EpochMicros.of(state.received());
        items[i] = JsonMappers.TEXT.writeValueAsString(state.values());
        older[i] =
            state.older().isEmpty() ? "{}" : JsonMappers.TEXT.writeValueAsString(state.older());
      }
    }
    db.sql(UPDATE)
        .param(number)
        .param(subjects.stream().mapToLong(StoredSubject::key).toArray())
        .params(times, arrivals, items, older, custody, outOfService)
        .param(subjects.stream().mapToLong(StoredSubject::earliest).toArray())
        .param(subjects.stream().mapToLong(StoredSubject::latest).toArray())
        .param(subjects.stream().mapToLong(StoredSubject::footprint).toArray())
        .update();
  }
}
