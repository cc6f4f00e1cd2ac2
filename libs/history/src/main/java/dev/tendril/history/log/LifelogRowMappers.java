package dev.tendril.history.log;

import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.JdbcColumnConverter;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Maps columns that several of the lifelog's tables have. */
public final class LifelogRowMappers {
  private LifelogRowMappers() {}

  public static SubjectId subject(ResultSet row) throws SQLException {
    return new SubjectId(row.getString("type"), row.getString("id"));
  }

  /** Reads a row with a column for each field of a reading, and its source by name. */
  public static LoggedReading reading(ResultSet row, int index) throws SQLException {
    return new LoggedReading(
        subject(row),
        JdbcColumnConverter.instant(row, "time"),
        row.getLong("identity"),
        JdbcColumnConverter.instant(row, "received"),
        row.getLong("arrival"),
        row.getString("source"),
        row.getInt("algorithm"),
        JdbcColumnConverter.json(row, "items", ItemValues.class),
        row.getBoolean("erased"));
  }
}
