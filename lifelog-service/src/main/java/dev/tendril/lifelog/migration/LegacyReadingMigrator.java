package dev.tendril.lifelog.migration;

import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.SegmentManifest;
import dev.tendril.history.segments.SegmentWriter;
import dev.tendril.lifelog.migration.LegacyReadingTable.RowRange;
import java.util.Optional;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.api.callback.BaseCallback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Moves the readings of version 0.1.0 into segments (Parquet files) before the service starts. Each
 * step lists its files and deletes its rows in one commit, so after a kill the next start goes on.
 *
 * <p>It is a callback because Flyway would record a failed migration, and then refuse to start.
 */
@Component
final class LegacyReadingMigrator extends BaseCallback {
  private static final Logger log = LoggerFactory.getLogger(LegacyReadingMigrator.class);

  private final JdbcClient db;
  private final TransactionTemplate transaction;
  private final LegacyReadingTable legacy;
  private final SegmentWriter writer;
  private final SegmentManifest manifest;
  private final int rowsInStep;

  private String place = LegacyReadingTable.START;
  private long total = -1;
  private long moved;

  /** Takes the data source itself, since the usual database beans wait for Flyway to finish. */
  LegacyReadingMigrator(
      DataSource database,
      SegmentWriter writer,
      @Value("${tendril.migration.rows-in-step:500000}") int rowsInStep) {
    db = JdbcClient.create(database);
    transaction = new TransactionTemplate(new JdbcTransactionManager(database));
    legacy = new LegacyReadingTable(db);
    manifest = new SegmentManifest(db);
    this.writer = writer;
    this.rowsInStep = rowsInStep;
  }

  @Override
  public boolean supports(Event event, Context context) {
    return event == Event.AFTER_MIGRATE;
  }

  @Override
  public boolean canHandleInTransaction(Event event, Context context) {
    return false;
  }

  @Override
  public void handle(Event event, Context context) {
    boolean more;
    do {
      more = step();
    } while (more);
  }

  /** Moves the next rows, and returns false once none is left. */
  boolean step() {
    long before = moved;
    boolean more = Boolean.TRUE.equals(transaction.execute(status -> moveNextRows()));
    if (moved > before) {
      log.info("Upgrading the lifelog: moved %,d of %,d readings".formatted(moved, total));
    }
    return more;
  }

  @SuppressWarnings("StreamToIterable") // The writer reads the readings once.
  private boolean moveNextRows() {
    // The lock makes instances that start together take turns.
    if (db.sql("SELECT 1 FROM head WHERE migrating FOR UPDATE").query().listOfRows().isEmpty()) {
      return false;
    }
    if (total < 0) {
      total = legacy.count();
    }
    Optional<RowRange> range =
        legacy.next(place, rowsInStep).or(() -> legacy.next(LegacyReadingTable.START, rowsInStep));
    if (range.isEmpty()) {
      legacy.drop();
      db.sql("UPDATE head SET migrating = false").update();
      return false;
    }
    for (String type : legacy.types(range.get())) {
      try (Stream<LoggedReading> readings = legacy.readings(range.get(), type)) {
        writer.fromReadings(type, readings::iterator).ifPresent(manifest::add);
      }
    }
    moved += legacy.delete(range.get());
    place = range.get().last();
    return true;
  }
}
