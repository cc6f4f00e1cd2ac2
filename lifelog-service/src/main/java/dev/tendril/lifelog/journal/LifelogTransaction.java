package dev.tendril.lifelog.journal;

import dev.tendril.history.log.LifelogHead;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.persistence.StatementBatch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** One open write transaction: gives access to the writer's caches and collects changes to log. */
public final class LifelogTransaction {
  private final LifelogHead head;
  private final boolean cachesValid;
  private final Instant now;
  private final SubjectWriteCache subjects;
  private final PurgeTombstoneStore tombstones;
  private final WriterTypeCatalogCache types;
  private final List<LifelogChange> changes = new ArrayList<>();
  private final StatementBatch lastStatements = new StatementBatch();
  private boolean savesState;

  LifelogTransaction(
      LifelogHead head,
      boolean cachesValid,
      Instant now,
      SubjectWriteCache subjects,
      PurgeTombstoneStore tombstones,
      WriterTypeCatalogCache types) {
    this.head = head;
    this.cachesValid = cachesValid;
    this.now = now;
    this.subjects = subjects;
    this.tombstones = tombstones;
    this.types = types;
  }

  /** The lifelog's position as this transaction found it. */
  public LifelogHead head() {
    return head;
  }

  /** The change log number that this transaction gets if it logs any change. */
  public long number() {
    return head.number() + 1;
  }

  /** False if another instance has written, or a write has failed, since this one's last commit. */
  public boolean cachesValid() {
    return cachesValid;
  }

  public Instant now() {
    return now;
  }

  public SubjectWriteCache subjects() {
    return subjects;
  }

  public PurgeTombstoneStore tombstones() {
    return tombstones;
  }

  public WriterTypeCatalogCache types() {
    return types;
  }

  /** Logs a change. A batch of readings or a change of custody is applied to its subjects too. */
  public void log(LifelogChange change) {
    subjects.apply(change);
    changes.add(change);
  }

  /** Brings the table of subjects up to this commit, so that no replay needs the log before it. */
  public void saveState() {
    savesState = true;
  }

  /** Runs a statement that returns no rows in the same round trip as the commit. */
  public void atCommit(String sql, Object... parameters) {
    lastStatements.add(sql, parameters);
  }

  boolean savesState() {
    return savesState || subjects.hasRestated();
  }

  ChangeSet changeSet() {
    return new ChangeSet(number(), now, changes);
  }

  void commit(JdbcClient db) {
    lastStatements.commit(db);
  }
}
