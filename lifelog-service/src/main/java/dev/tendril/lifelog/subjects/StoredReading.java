package dev.tendril.lifelog.subjects;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectState;
import dev.tendril.platform.JdbcColumnConverter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;

/** A reading in the lifelog. */
public record StoredReading(
    String id,
    Instant time,
    String source,
    @Schema(implementation = Map.class) ItemValues values,
    @Schema(description = "When it reached the hub") Instant received,
    @Schema(description = "The version of the source's algorithm that made it; 0 for none")
        int algorithm,
    @JsonIgnore long identity,
    @JsonIgnore long arrival,
    @JsonIgnore boolean erased) {

  /** Selects what {@link #read} needs from {@code readings r}. */
  public static final String COLUMNS =
      "r.time, r.identity, r.received, r.arrival, r.algorithm, (SELECT name FROM sources WHERE key = r.source) AS source";

  /** Maps a row that has {@link #COLUMNS}, {@code items} and {@code erased}. */
  public static StoredReading read(ResultSet row) throws SQLException {
    ReadingId id = new ReadingId(JdbcColumnConverter.instant(row, "time"), row.getLong("identity"));
    return new StoredReading(
        id.toString(),
        id.time(),
        row.getString("source"),
        LifelogRowMappers.items(row, "items"),
        JdbcColumnConverter.instant(row, "received"),
        row.getInt("algorithm"),
        id.identity(),
        row.getLong("arrival"),
        row.getBoolean("erased"));
  }

  /** The time used for current state: the reading's own, or its arrival if that is earlier. */
  public Instant effective() {
    return SubjectState.effective(time, received);
  }

  public StoredReading with(ItemValues items, boolean isErased) {
    return new StoredReading(
        id, time, source, items, received, algorithm, identity, arrival, isErased);
  }
}
