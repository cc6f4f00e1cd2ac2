package dev.tendril.lifelog.journal;

import dev.tendril.history.LifelogReader;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import java.time.Clock;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Runs write transactions one at a time across all instances, and appends each one's changes to the
 * change log in the same commit. A write blocks all others, so split long work into chunks.
 */
@Component
public final class LifelogWriter {
  private record LogHead(long number, long era) {}

  /** The timeout releases the row lock if an instance freezes while holding it. */
  private static final String LOCK =
      """
      SELECT number, era, set_config('idle_in_transaction_session_timeout', '15s', true)
      FROM head FOR UPDATE
      """;

  private final JdbcClient db;
  private final TransactionTemplate transaction;

  private final BrokerClient broker;
  private final Clock clock;
  private final SubjectWriteCache subjects;
  private final PurgeTombstoneStore tombstones;
  private final WriterTypeCatalogCache types;

  /** A fair lock, so that the consumers of different queues take turns to write. */
  private final Lock writeLock = new ReentrantLock(true);

  /** The database's count of writes at our last commit. If it differs, caches are stale. */
  private long era = -1;

  private volatile long number;

  LifelogWriter(
      JdbcClient db,
      TransactionTemplate transaction,
      LifelogReader log,
      BrokerClient broker,
      Clock clock) {
    this.db = db;
    this.transaction = transaction;

    this.broker = broker;
    this.clock = clock;
    this.subjects = new SubjectWriteCache(db);
    this.tombstones = new PurgeTombstoneStore(db);
    this.types = new WriterTypeCatalogCache(db, log);
  }

  /** Commits the work and its changes together, then broadcasts the changes. */
  public <T> T write(Function<LifelogTransaction, T> work) {
    writeLock.lock();
    try {
      long known = era;
      // Marks the caches stale until the commit succeeds, since they may hold uncommitted data.
      era = -1;
      WriteResult<T> written =
          Objects.requireNonNull(transaction.execute(status -> writeInTransaction(known, work)));
      era = written.era();
      if (written.logged() != null) {
        number = written.number();
        broker.broadcastEncoded(BrokerDestinations.CHANGES, written.logged());
      }
      return written.result();
    } finally {
      writeLock.unlock();
    }
  }

  /** The change log number of this instance's last logged write. */
  public long lastWritten() {
    return number;
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record WriteResult<T>(T result, long number, byte @Nullable [] logged, long era) {}

  private <T> WriteResult<T> writeInTransaction(long known, Function<LifelogTransaction, T> work) {
    LogHead head =
        db.sql(LOCK).query((row, index) -> new LogHead(row.getLong(1), row.getLong(2))).single();
    if (head.era() != known) {
      subjects.invalidate();
      tombstones.invalidate();
      types.invalidate();
    }
    LifelogTransaction tx =
        new LifelogTransaction(head.number() + 1, clock.instant(), subjects, tombstones, types);
    T result = work.apply(tx);
    subjects.flush();
    types.flush();
    ChangeSet set = tx.changeSet();
    byte[] logged = set.changes().isEmpty() ? null : SmileMessageCodec.SMILE.writeValueAsBytes(set);
    if (logged == null) {
      db.sql("UPDATE head SET era = era + 1").update();
    } else {
      db.sql(
              """
              WITH logged AS (INSERT INTO changes VALUES (?, ?, ?, ?) RETURNING number)
              UPDATE head SET number = logged.number, saved = logged.number, era = era + 1 FROM logged
              """)
          .params(
              set.number(),
              JdbcColumnConverter.timestamp(set.committed()),
              tx.subjectKeys(),
              logged)
          .update();
    }
    return new WriteResult<>(result, set.number(), logged, head.era() + 1);
  }
}
