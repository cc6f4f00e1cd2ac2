package dev.tendril.lifelog.journal;

import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One open write transaction: gives access to the writer's caches and collects changes to log. */
public final class LifelogTransaction {
  private final long number;
  private final Instant now;
  private final SubjectWriteCache subjects;
  private final PurgeTombstoneStore tombstones;
  private final WriterTypeCatalogCache types;
  private final List<LifelogChange> changes = new ArrayList<>();
  private final Set<Long> subjectKeys = new HashSet<>();

  LifelogTransaction(
      long number,
      Instant now,
      SubjectWriteCache subjects,
      PurgeTombstoneStore tombstones,
      WriterTypeCatalogCache types) {
    this.number = number;
    this.now = now;
    this.subjects = subjects;
    this.tombstones = tombstones;
    this.types = types;
  }

  /** The change log number that this transaction gets if it logs any change. */
  public long number() {
    return number;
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

  public void log(LifelogChange change) {
    changes.add(change);
  }

  /** Logs a change with its subject's key, so that deleting the subject can find the log entry. */
  public void log(CachedSubject subject, LifelogChange change) {
    subjectKeys.add(subject.key());
    changes.add(change);
  }

  ChangeSet changeSet() {
    return new ChangeSet(number, now, changes);
  }

  long[] subjectKeys() {
    return subjectKeys.stream().mapToLong(Long::longValue).toArray();
  }
}
