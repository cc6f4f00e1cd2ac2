package dev.tendril.bench.fleet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** DuckDB in this process, with its default memory and threads, on a sorted Parquet file. */
final class DuckDbBaseline implements AutoCloseable {
  private static final String DISTANCES =
      """
      SELECT id, coalesce(sum(2 * 6371008.8 * asin(sqrt(power(sin(radians(lat - lat0) / 2), 2)
        + cos(radians(lat)) * cos(radians(lat0)) * power(sin(radians(lon - lon0) / 2), 2)))), 0)
      FROM (SELECT id, lat, lon, lag(lat) OVER track AS lat0, lag(lon) OVER track AS lon0
            FROM read_parquet('%s') WINDOW track AS (PARTITION BY id ORDER BY time))
      GROUP BY id""";

  private final Path file = Files.createTempFile("tendril-bench", ".parquet");
  private final DuckDBConnection database =
      DriverManager.getConnection("jdbc:duckdb:").unwrap(DuckDBConnection.class);

  DuckDbBaseline(Stream<VanReading> readings) throws IOException, SQLException {
    try (Statement sql = database.createStatement()) {
      sql.execute("CREATE TABLE van (id VARCHAR, time BIGINT, lat DOUBLE, lon DOUBLE)");
      try (DuckDBAppender rows = database.createAppender("van")) {
        for (var each = readings.iterator(); each.hasNext(); ) {
          VanReading van = each.next();
          rows.beginRow()
              .append(van.van())
              .append(van.time())
              .append(van.lat())
              .append(van.lon())
              .endRow();
        }
      }
      sql.execute(
          "COPY (FROM van ORDER BY id, time) TO '%s' (COMPRESSION zstd); DROP TABLE van"
              .formatted(file));
    }
  }

  /** The metres between each van's readings, added up. */
  Map<String, Double> distances() throws SQLException {
    Map<String, Double> metres = new HashMap<>();
    try (Statement sql = database.createStatement();
        ResultSet rows = sql.executeQuery(DISTANCES.formatted(file))) {
      while (rows.next()) {
        metres.put(rows.getString(1), rows.getDouble(2));
      }
    }
    return metres;
  }

  @Override
  public void close() throws IOException, SQLException {
    database.close();
    Files.delete(file);
  }
}
