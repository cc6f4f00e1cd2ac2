package dev.tendril.history.log;

import dev.tendril.platform.OutageException;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * How far the change log and its two stored forms have come, as change numbers.
 *
 * @param number the newest change
 * @param saved the table of subjects holds current state as of this change
 * @param compacted Parquet segments hold the readings up to this change; later ones are the tail
 * @param purges counts the commits that deleted a subject
 */
public record LifelogHead(long number, long saved, long compacted, long purges) {
  /** Reads a row of the table {@code head}, unless old readings are still being moved. */
  public static LifelogHead of(ResultSet row) throws SQLException {
    if (row.getBoolean("migrating")) {
      throw new OutageException("The lifelog is being upgraded. Its log shows the progress.");
    }
    return new LifelogHead(
        row.getLong("number"),
        row.getLong("saved"),
        row.getLong("compacted"),
        row.getLong("purges"));
  }
}
