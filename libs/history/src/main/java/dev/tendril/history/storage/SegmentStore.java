package dev.tendril.history.storage;

import dev.tendril.platform.OutageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * The durable home of segments (Parquet files of readings). Each file gets a row in {@code
 * segment_files} before its first byte is stored, so one that a crash left behind can be found.
 */
public final class SegmentStore {
  private final JdbcClient db;
  private final PostgresSegmentBytes database;

  /** The data source must not be one that callers have a transaction on. */
  public SegmentStore(DataSource source) {
    db = JdbcClient.create(source);
    database = new PostgresSegmentBytes(db);
  }

  SegmentFile put(Path source) throws IOException {
    SegmentFile file = SegmentFile.of(UUID.randomUUID(), source);
    db.sql("INSERT INTO lifelog.segment_files VALUES (?, true)").param(file.id()).update();
    database.upload(file.id(), source);
    return file;
  }

  void fetch(SegmentFile file, Path target) throws IOException {
    database.download(file.id(), target);
    if (file.matches(target)) {
      return;
    }
    if (!listed().contains(file.id())) {
      throw new OutageException("The readings were rewritten while they were being read.");
    }
    throw new DamagedSegmentException(file.id(), "its checksum is wrong");
  }

  /** Deletes a file that the manifest, the table of current segments, no longer lists. */
  public void delete(UUID id) {
    db.sql("DELETE FROM lifelog.segment_files WHERE id = ?").param(id).update();
  }

  /** The ids of the current segments. */
  Set<UUID> listed() {
    return db.sql("SELECT id FROM lifelog.segments")
        .query((row, index) -> row.getObject(1, UUID.class))
        .set();
  }
}
