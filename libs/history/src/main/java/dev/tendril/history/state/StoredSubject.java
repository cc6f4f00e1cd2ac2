package dev.tendril.history.state;

import static dev.tendril.platform.JdbcColumnConverter.instant;
import static dev.tendril.platform.JdbcColumnConverter.timeOrNull;

import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectReader;

/**
 * All that the lifelog keeps about a subject besides its readings.
 *
 * @param key the primary key, by which corrections and erasures refer to the subject
 * @param state null if the subject has no readings, or only erased ones
 * @param custody which agents relay the subject's readings, and what they hold back
 * @param outOfServiceSince a copy of the state's field, which outlasts the erasure of all readings
 * @param earliest no reading, erased or not, is dated before this; microseconds since 1970
 * @param latest no reading is dated after this; less than {@code earliest} if there has been none
 */
public record StoredSubject(
    long key,
    SubjectId id,
    @Nullable SubjectState state,
    @Nullable SubjectRelayState custody,
    @Nullable Instant outOfServiceSince,
    long earliest,
    long latest) {

  private static final ObjectReader ITEMS = JsonMappers.TEXT.readerFor(ItemValues.class);
  private static final ObjectReader TIMES = JsonMappers.TEXT.readerForMapOf(Instant.class);
  private static final ObjectReader CUSTODY = JsonMappers.TEXT.readerFor(SubjectRelayState.class);

  /** Reads a row of the table {@code subjects}, which may be behind the change log. */
  public static StoredSubject saved(ResultSet row) throws SQLException {
    SubjectId id = LifelogRowMappers.subject(row);
    Instant outOfServiceSince = timeOrNull(row, "out_of_service_since");
    String items = row.getString("items");
    String older = row.getString("older");
    String custody = row.getString("custody");
    SubjectState state =
        items == null
            ? null
            : new SubjectState(
                id,
                instant(row, "time"),
                instant(row, "received"),
                ITEMS.readValue(items),
                older.equals("{}") ? Map.of() : TIMES.readValue(older),
                outOfServiceSince);
    return new StoredSubject(
        row.getLong("key"),
        id,
        state,
        custody == null ? null : CUSTODY.readValue(custody),
        outOfServiceSince,
        row.getLong("earliest"),
        row.getLong("latest"));
  }

  public static StoredSubject withoutReadings(long key, SubjectId id) {
    return new StoredSubject(key, id, null, null, null, Long.MAX_VALUE, Long.MIN_VALUE);
  }

  /** The site whose agents relayed the newest reading; null if none did. */
  public @Nullable String site() {
    return custody == null ? null : custody.site();
  }

  /** Estimates the size in memory, in bytes. */
  public long footprint() {
    long items = state == null ? 0 : state.values().footprint() + 60L * state.older().size();
    return 450 + items + (custody == null ? 0 : custody.footprint());
  }

  public StoredSubject withState(@Nullable SubjectState next) {
    Instant since = next == null ? outOfServiceSince : next.outOfServiceSince();
    return new StoredSubject(key, id, next, custody, since, earliest, latest);
  }

  StoredSubject withCustody(@Nullable SubjectRelayState next) {
    return new StoredSubject(key, id, state, next, outOfServiceSince, earliest, latest);
  }
}
