package dev.tendril.history.state;

import static dev.tendril.platform.JdbcColumnConverter.timeOrNull;

import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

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

  /** Reads a row of the table {@code subjects}, which may be behind the change log. */
  public static StoredSubject saved(ResultSet row) throws SQLException {
    return new StoredSubject(
        row.getLong("key"),
        LifelogRowMappers.subject(row),
        row.getString("items") == null ? null : LifelogRowMappers.state(row),
        LifelogRowMappers.custody(row),
        timeOrNull(row, "out_of_service_since"),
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

  public StoredSubject withCustody(@Nullable SubjectRelayState next) {
    return new StoredSubject(key, id, state, next, outOfServiceSince, earliest, latest);
  }
}
