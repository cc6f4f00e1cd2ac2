package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Copies logged readings to the table {@code readings}, for the code that still reads it. */
@Component
final class ReadingBulkInserter {
  private final JdbcClient db;

  ReadingBulkInserter(JdbcClient db) {
    this.db = db;
  }

  void write(LifelogTransaction tx, int firstPlace, AddedBatch batch) {
    ReadingColumns rows = batch.readings();
    int size = rows.size();
    db.sql(
            """
            INSERT INTO readings (subject, time, identity, received, arrival, source, algorithm, items)
            SELECT (SELECT key FROM subjects WHERE type = ? AND id = n.id), at_micros(time), identity,
              at_micros(received), ? + place - 1, (SELECT key FROM sources WHERE name = ?), algorithm, items::jsonb
            FROM unnest(?::text[], ?::bigint[], ?::bigint[], ?::bigint[], ?::integer[], ?::text[])
              WITH ORDINALITY n (id, time, identity, received, algorithm, items, place)
            ON CONFLICT DO NOTHING
            """)
        .params(
            batch.type(),
            ChangeSet.arrival(tx.number(), firstPlace),
            batch.source(),
            IntStream.range(0, size).mapToObj(rows::subject).toArray(String[]::new),
            IntStream.range(0, size).mapToLong(rows::timeMicros).toArray(),
            IntStream.range(0, size).mapToLong(rows::identity).toArray(),
            IntStream.range(0, size)
                .mapToLong(row -> EpochMicros.of(batch.received(row)))
                .toArray(),
            IntStream.range(0, size).map(batch::algorithm).toArray(),
            IntStream.range(0, size)
                .mapToObj(row -> JsonMappers.TEXT.writeValueAsString(rows.values(row)))
                .toArray(String[]::new))
        .update();
  }
}
