package dev.tendril.readings.decoding;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A reading as a decoder parsed it, before validation.
 *
 * @param subject text or an integer; null if the body has none
 * @param time text, an epoch number or an {@code Instant}; null if the body has none
 * @param id the client's own id for the reading
 * @param values parsed JSON, with a point as a map of lat and lon. Validation may remove entries.
 * @param notes more items, which do not count in telling a resent reading from a new one
 */
public record DraftReading(
    long line,
    @Nullable Object subject,
    @Nullable Object time,
    @Nullable Object id,
    Map<String, Object> values,
    Map<String, Object> notes) {

  public DraftReading(
      long line,
      @Nullable Object subject,
      @Nullable Object time,
      @Nullable Object id,
      Map<String, Object> values) {
    this(line, subject, time, id, values, Map.of());
  }

  Map<String, Object> valuesAndNotes() {
    Map<String, Object> all = new LinkedHashMap<>(values);
    notes.forEach(all::putIfAbsent);
    return all;
  }
}
