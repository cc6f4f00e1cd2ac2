package dev.tendril.agent.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Reading;
import dev.tendril.model.RelayMetadata;
import dev.tendril.model.events.OutboxBatch;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Shrinks the outbox. Each reading lists the subscriptions that agents evaluated it for. That list
 * rarely changes and can be far larger than the reading, so each distinct list is stored once.
 */
final class OutboxTagDeduplicator {
  /** The batch without its readings' common list, and that list's row number, if there is one. */
  record SplitBatch(OutboxBatch rest, @Nullable Long list) {}

  private OutboxTagDeduplicator() {}

  static SplitBatch split(OutboxBatch batch, SqliteTransaction sql) {
    List<Reading> readings = batch.readings();
    List<String> first = readings.isEmpty() ? List.of() : readings.get(0).marksOrNone().evaluated();
    if (first.isEmpty()
        || !readings.stream().allMatch(each -> each.marksOrNone().evaluated().equals(first))) {
      return new SplitBatch(batch, null);
    }
    byte[] json = JsonMappers.TEXT.writeValueAsBytes(first);
    long number = sql.number("SELECT number FROM outbox_evaluations WHERE list = ?", json);
    if (number == 0) {
      number = sql.number("INSERT INTO outbox_evaluations VALUES (NULL, ?) RETURNING number", json);
    }
    return new SplitBatch(
        batch.with(readings.stream().map(OutboxTagDeduplicator::unevaluated).toList()), number);
  }

  /** Deletes the lists that no outbox row refers to. */
  static void prune(SqliteTransaction sql) {
    sql.update(
        """
        DELETE FROM outbox_evaluations
        WHERE NOT EXISTS (SELECT 1 FROM outbox WHERE evaluation = outbox_evaluations.number)
        """);
  }

  /** Puts the list back into the stored batch's JSON, as the field {@code evaluated}. */
  static byte[] joined(byte[] rest, byte @Nullable [] list) {
    if (list == null) {
      return rest;
    }
    byte[] fields = Arrays.copyOfRange(rest, 1, rest.length);
    return Bytes.concat("{\"evaluated\":".getBytes(UTF_8), list, new byte[] {','}, fields);
  }

  private static Reading unevaluated(Reading reading) {
    RelayMetadata rest = reading.marksOrNone().evaluatedFor(List.of());
    RelayMetadata marks = rest.equals(RelayMetadata.NONE) ? null : rest;
    return new Reading(
        reading.subject(), reading.time(), reading.identity(), reading.values(), marks);
  }
}
