package dev.tendril.history.log;

import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Maps columns that several of the lifelog's tables have. */
public final class LifelogRowMappers {
  private LifelogRowMappers() {}

  public static SubjectId subject(ResultSet row) throws SQLException {
    return new SubjectId(row.getString("type"), row.getString("id"));
  }

  public static ItemValues items(ResultSet row, String column) throws SQLException {
    return JsonMappers.TEXT.readValue(row.getString(column), ItemValues.class);
  }
}
