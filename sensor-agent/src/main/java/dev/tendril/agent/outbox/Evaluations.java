package dev.tendril.agent.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.tendril.agent.store.Sql;
import dev.tendril.model.Json;
import dev.tendril.model.Reading;
import dev.tendril.model.events.Parcel;
import dev.tendril.model.marks.Marks;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each list of subscriptions that readings were evaluated for just once. It is the same from
 * one parcel to the next, and in a busy site many times the size of a reading.
 */
final class Evaluations {
  /** A parcel, less the list with this number if it had one for all its readings. */
  record Split(Parcel rest, @Nullable Long list) {}

  private Evaluations() {}

  static Split split(Parcel parcel, Sql sql) {
    List<Reading> readings = parcel.readings();
    List<String> first = readings.isEmpty() ? List.of() : readings.get(0).marksOrNone().evaluated();
    if (first.isEmpty()
        || !readings.stream().allMatch(each -> each.marksOrNone().evaluated().equals(first))) {
      return new Split(parcel, null);
    }
    byte[] json = Json.TEXT.writeValueAsBytes(first);
    long number = sql.number("SELECT number FROM outbox_evaluations WHERE list = ?", json);
    if (number == 0) {
      number = sql.number("INSERT INTO outbox_evaluations VALUES (NULL, ?) RETURNING number", json);
    }
    return new Split(parcel.with(readings.stream().map(Evaluations::unevaluated).toList()), number);
  }

  /** Deletes the lists that no parcel names any more. */
  static void prune(Sql sql) {
    sql.update(
        """
        DELETE FROM outbox_evaluations
        WHERE NOT EXISTS (SELECT 1 FROM outbox WHERE evaluation = outbox_evaluations.number)
        """);
  }

  /** The JSON of the whole parcel, which names the list once. */
  static byte[] joined(byte[] rest, byte @Nullable [] list) {
    return list == null
        ? rest
        : Bytes.concat(
            "{\"evaluated\":".getBytes(UTF_8),
            list,
            new byte[] {','},
            Arrays.copyOfRange(rest, 1, rest.length));
  }

  private static Reading unevaluated(Reading reading) {
    Marks rest = reading.marksOrNone().evaluatedFor(List.of());
    return new Reading(
        reading.subject(),
        reading.time(),
        reading.identity(),
        reading.values(),
        rest.equals(Marks.NONE) ? null : rest);
  }
}
