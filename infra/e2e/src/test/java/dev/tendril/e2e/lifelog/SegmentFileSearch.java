package dev.tendril.e2e.lifelog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tendril.e2e.harness.HubProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Finds a subject in a hub's segments, which are compressed Parquet files and must be decoded. */
final class SegmentFileSearch implements AutoCloseable {
  private static final String STORED =
      "SELECT file, string_agg(bytes, '' ORDER BY number) FROM lifelog.segment_chunks GROUP BY file";

  private final HubProcess hub;
  private final Path scratch;
  private final Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");

  SegmentFileSearch(HubProcess hub, Path scratch) throws SQLException {
    this.hub = hub;
    this.scratch = scratch;
  }

  /** The ids of the stored files that hold the subject, replaced ones too. */
  List<String> storedWith(String id) throws IOException, SQLException {
    var found = new ArrayList<String>();
    try (Connection db = hub.database();
        var sql = db.createStatement();
        ResultSet files = sql.executeQuery(STORED)) {
      while (files.next()) {
        if (holds(files.getBytes(2), id)) {
          found.add(files.getString(1));
        }
      }
    }
    return found;
  }

  /** The files that hold the subject, in the cache folders of all the hub's processes. */
  List<Path> cachedWith(String id) throws IOException, SQLException {
    var found = new ArrayList<Path>();
    search(hub.data().resolve("cache").toFile(), id, found);
    return found;
  }

  @Override
  public void close() throws SQLException {
    duckDb.close();
  }

  /** Unlike {@code Files.walk}, this goes on if the hub deletes a file meanwhile. */
  private void search(File place, String id, List<Path> found) throws IOException, SQLException {
    File[] children = place.listFiles();
    if (children != null) {
      for (File child : children) {
        search(child, id, found);
      }
    } else if (holds(bytesOf(place.toPath()), id)) {
      found.add(place.toPath());
    }
  }

  private static byte[] bytesOf(Path file) throws IOException {
    try {
      return Files.readAllBytes(file);
    } catch (NoSuchFileException deleted) {
      return new byte[0];
    }
  }

  /** A file that is half written, or is not Parquet, is searched as it is. */
  private boolean holds(byte[] file, String id) throws IOException, SQLException {
    String text = new String(file, ISO_8859_1);
    if (text.length() < 8 || !text.endsWith("PAR1")) {
      return text.contains(id);
    }
    // A new name each time, since DuckDB caches what it has read of a file.
    Path parquet = Files.write(Files.createTempFile(scratch, "", ".parquet"), file);
    try (var sql = duckDb.prepareStatement("SELECT 1 FROM read_parquet(?) WHERE id = ? LIMIT 1")) {
      sql.setString(1, parquet.toString());
      sql.setString(2, id);
      try (ResultSet rows = sql.executeQuery()) {
        return rows.next();
      }
    }
  }
}
