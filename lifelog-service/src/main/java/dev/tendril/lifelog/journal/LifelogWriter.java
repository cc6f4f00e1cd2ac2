package dev.tendril.lifelog.journal;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.state.StateReplay;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.PeriodicTaskScheduler;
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
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/**
 * Runs write transactions one at a time across all instances, and appends each one's changes to the
 * change log in the same commit. A plain write is two round trips: the lock, then the inserts with
 * the commit. A write blocks all others, so split long work into chunks.
 */
@Component
public final class LifelogWriter {
  /** The row of the table {@code head}. Its {@code era} counts all writes, logged or not. */
  private record HeadRow(LifelogHead position, long era) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Commit<T>(T result, HeadRow head, ChangeSet set, byte @Nullable [] logged) {}

  /** The timeout releases the row lock if an instance freezes while holding it. */
  private static final String LOCK =
      "SELECT *, set_config('idle_in_transaction_session_timeout', '15s', true) FROM head FOR UPDATE";

  private final JdbcClient db;
  private final TransactionTemplate transaction;
  private final ChangeSetCache changeSets;
  private final BrokerClient broker;
  private final Clock clock;
  private final SubjectWriteCache subjects;
  private final PurgeTombstoneStore tombstones;
  private final WriterTypeCatalogCache types;
  private final StateSaveSchedule saves = new StateSaveSchedule();

  /** A fair lock, so that the consumers of different queues take turns to write. */
  private final Lock writeLock = new ReentrantLock(true);

  /** The head after our last write; null if that failed, since the caches may then be wrong. */
  private @Nullable HeadRow committed;

  private volatile long number;

  LifelogWriter(
      JdbcClient db,
      TransactionTemplate transaction,
      LifelogReader lifelog,
      ChangeSetCache changeSets,
      BrokerClient broker,
      Clock clock,
      PeriodicTaskScheduler scheduler) {
    this.db = db;
    this.transaction = transaction;
    this.changeSets = changeSets;
    this.broker = broker;
    this.clock = clock;
    subjects = new SubjectWriteCache(db, lifelog.states(), new ChangeLogReader(db, changeSets));
    tombstones = new PurgeTombstoneStore(db);
    types = new WriterTypeCatalogCache(db, lifelog);
    scheduler.every(StateSaveSchedule.INTERVAL, "save-state", this::saveStateIfDue);
  }

  /** Commits the work and its changes together, then broadcasts the changes. */
  public <T> T write(Function<LifelogTransaction, T> work) {
    writeLock.lock();
    try {
      HeadRow known = committed;
      committed = null;
      Commit<T> commit =
          Objects.requireNonNull(transaction.execute(status -> run(work, known, status)));
      committed = commit.head();
      if (commit.logged() != null) {
        number = commit.set().number();
        changeSets.add(commit.set());
        broker.broadcastEncoded(BrokerDestinations.CHANGES, commit.logged());
      }
      subjects.trim();
      return commit.result();
    } finally {
      writeLock.unlock();
    }
  }

  /** The change log number of this instance's last logged write. */
  public long lastWritten() {
    return number;
  }

  private void saveStateIfDue() {
    if (saves.due()) {
      write(
          tx -> {
            tx.saveState();
            return tx.number();
          });
    }
  }

  private <T> Commit<T> run(
      Function<LifelogTransaction, T> work, @Nullable HeadRow known, TransactionStatus status) {
    HeadRow head = lock(known);
    LifelogTransaction tx =
        new LifelogTransaction(
            head.position(),
            known != null && known.era() == head.era(),
            clock.instant(),
            subjects,
            tombstones,
            types);
    T result = work.apply(tx);
    types.flush();
    status.flush();
    ChangeSet set = tx.changeSet();
    byte[] logged = set.entries().isEmpty() ? null : append(tx, set);
    LifelogHead next = saveIfNeeded(tx, set, logged == null ? tx.head().number() : set.number());
    tx.atCommit(
        "UPDATE head SET number = ?, saved = ?, purges = ?, era = era + 1",
        next.number(),
        next.saved(),
        next.purges());
    tx.commit(db);
    return new Commit<>(result, new HeadRow(next, head.era() + 1), set, logged);
  }

  /** Takes the lock, and brings the caches up to date if the last write was not ours. */
  private HeadRow lock(@Nullable HeadRow known) {
    HeadRow head =
        db.sql(LOCK)
            .query((row, index) -> new HeadRow(LifelogHead.of(row), row.getLong("era")))
            .single();
    if (known == null || known.era() != head.era()) {
      tombstones.invalidate();
      types.invalidate();
      if (known == null) {
        subjects.invalidate();
      } else {
        subjects.catchUp(known.position(), head.position());
      }
    }
    return head;
  }

  private static byte[] append(LifelogTransaction tx, ChangeSet set) {
    int readings = set.batches().stream().mapToInt(batch -> batch.readings().size()).sum();
    Assert.state(readings <= ChangeSet.MOST_READINGS, "Too many readings for one commit");
    byte[] body = SmileMessageCodec.SMILE.writeValueAsBytes(set);
    tx.atCommit(
        "INSERT INTO changes (number, committed, types, readings, footprint, body) VALUES (?, ?, ?, ?, ?, ?)",
        set.number(),
        JdbcColumnConverter.timestamp(set.committed()),
        StateReplay.typesOf(set).toArray(String[]::new),
        readings,
        set.footprint(),
        body);
    return body;
  }

  /** Saves current state if it must be saved, and returns the head after this transaction. */
  private LifelogHead saveIfNeeded(LifelogTransaction tx, ChangeSet set, long last) {
    LifelogHead head = tx.head();
    long bytes = set.footprint();
    long purges = head.purges() + (subjects.hasDeleted() ? 1 : 0);
    long saved = head.saved();
    if (tx.savesState() || saves.overflows(bytes)) {
      long start = System.nanoTime();
      subjects.save(head, set, last);
      saves.saveTook(System.nanoTime() - start);
      saved = last;
    } else if (saved == head.number() && StateReplay.typesOf(set).isEmpty()) {
      saved = last;
    }
    subjects.grew(bytes);
    saves.committed(bytes, saved < last);
    return new LifelogHead(last, saved, head.compacted(), purges);
  }
}
