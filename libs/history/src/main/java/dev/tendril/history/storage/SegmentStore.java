package dev.tendril.history.storage;

import com.google.common.base.Suppliers;
import dev.tendril.platform.OutageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * The durable home of segments (Parquet files of readings): PostgreSQL, or an object store. Each
 * file gets a row in {@code segment_files} before its first byte is stored, so one that a crash
 * left behind can be found.
 */
public final class SegmentStore {
  private final JdbcClient db;
  private final ObjectStoreSettings settings;
  private final PostgresSegmentBytes database;
  private final Supplier<S3SegmentBytes> objects = Suppliers.memoize(this::connect);

  /** The data source must not be one that callers have a transaction on. */
  public SegmentStore(DataSource source, ObjectStoreSettings settings) {
    db = JdbcClient.create(source);
    this.settings = settings;
    database = new PostgresSegmentBytes(db);
  }

  /** Keeps all files in PostgreSQL. */
  public SegmentStore(DataSource source) {
    this(source, ObjectStoreSettings.NONE);
  }

  /** Whether new files go to an object store. Older ones may still be in PostgreSQL. */
  public boolean usesObjectStore() {
    return !settings.url().isEmpty();
  }

  /** Throws if the object store is unusable, to spare making a file for it and recording that. */
  public void failIfDown() {
    if (usesObjectStore()) {
      objects.get().probe();
    }
  }

  SegmentFile put(Path source) throws IOException {
    SegmentFile file = SegmentFile.of(UUID.randomUUID(), source);
    db.sql("INSERT INTO lifelog.segment_files (id, in_database) VALUES (?, ?)")
        .params(file.id(), !usesObjectStore())
        .update();
    if (usesObjectStore()) {
      objects.get().upload(file.id(), source);
    } else {
      database.upload(file.id(), source);
    }
    return file;
  }

  void fetch(SegmentFile file, Path target) throws IOException {
    boolean found =
        isInDatabase(file.id())
            ? database.download(file.id(), target)
            : objects.get().download(file.id(), target);
    if (found && file.matches(target)) {
      return;
    }
    if (!current().contains(file.id())) {
      throw new OutageException("The readings were rewritten while they were being read.");
    }
    throw new DamagedSegmentException(file.id(), found ? "its checksum is wrong" : "it is missing");
  }

  /** Deletes a retired file: one that the manifest, the table of segments, no longer lists. */
  public void delete(UUID id) {
    if (!isInDatabase(id)) {
      objects.get().delete(id);
    }
    db.sql("DELETE FROM lifelog.segment_files WHERE id = ?").param(id).update();
  }

  /**
   * Retires the hub's objects that the database does not know, so that they get deleted. A database
   * that is restored from a backup knows none of those that were written later.
   */
  public void retireUnknownObjects() {
    if (usesObjectStore()) {
      db.sql(
              """
              INSERT INTO lifelog.segment_files (id, in_database, retired)
              SELECT unnest(?::uuid[]), false, now() ON CONFLICT DO NOTHING
              """)
          .param(objects.get().list().toArray(UUID[]::new))
          .update();
    }
  }

  /** Counts the commits that deleted a subject. */
  long purges() {
    return db.sql("SELECT purges FROM lifelog.head").query(Long.class).single();
  }

  /** The ids of the files that are not retired. */
  Set<UUID> current() {
    return ids("SELECT id FROM lifelog.segment_files WHERE retired IS NULL");
  }

  /** The ids of the files that are not deleted. */
  Set<UUID> all() {
    return ids("SELECT id FROM lifelog.segment_files");
  }

  private Set<UUID> ids(String sql) {
    return db.sql(sql).query((row, index) -> row.getObject(1, UUID.class)).set();
  }

  /** True also for a deleted file, of which the database then has no bytes. */
  private boolean isInDatabase(UUID id) {
    Optional<Boolean> place =
        db.sql("SELECT in_database FROM lifelog.segment_files WHERE id = ?")
            .param(id)
            .query(Boolean.class)
            .optional();
    return place.orElse(true);
  }

  private S3SegmentBytes connect() {
    if (!usesObjectStore()) {
      throw new OutageException(
          "Some readings are in an object store, but this service has no TENDRIL_SEGMENTS_URL.");
    }
    String folder = db.sql("SELECT name FROM lifelog.segment_folder").query(String.class).single();
    return new S3SegmentBytes(settings, folder);
  }
}
