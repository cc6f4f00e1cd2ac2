package dev.tendril.lifelog.subjects;

import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.ItemValues;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.Map;

/** A reading in the lifelog, as the API shows it. */
public record StoredReading(
    String id,
    Instant time,
    String source,
    @Schema(implementation = Map.class) ItemValues values,
    @Schema(description = "When it reached the hub") Instant received,
    @Schema(description = "The version of the source's algorithm that made it; 0 for none")
        int algorithm) {

  public static StoredReading of(LoggedReading reading) {
    return new StoredReading(
        new ReadingId(reading.time(), reading.identity()).toString(),
        reading.time(),
        reading.source(),
        reading.values(),
        reading.received(),
        reading.algorithm());
  }
}
