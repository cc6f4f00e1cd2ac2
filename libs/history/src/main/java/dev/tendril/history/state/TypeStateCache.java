package dev.tendril.history.state;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.duckdb.QueryLimitException;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.storage.PinnedSegments;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.memory.HeapAllotment;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps all subjects of the types that queries read, and brings them up to date with only what has
 * changed since the last query. A type that outgrows the memory is written to files, and the memory
 * then holds only the subjects that change afterwards.
 */
public final class TypeStateCache {
  private static final long MOST_BYTES = HeapAllotment.OF_JVM.cacheSize(64 << 20);

  /** One query's snapshot of the lifelog, which {@code states} and {@code log} both read. */
  public record Reader(
      LifelogHead head, CurrentStates states, ChangeLogReader log, QueryDeadline deadline) {}

  /** A type's subjects as of one change. It is changed only until it is put in the cache. */
  private static final class TypeSubjects {
    private final LifelogHead head;
    private final @Nullable StateFiles files;
    private final Map<String, StoredSubject> subjects = new LinkedHashMap<>();
    private long bytes;

    TypeSubjects(LifelogHead head, @Nullable StateFiles files) {
      this.head = head;
      this.files = files;
    }

    void put(StoredSubject subject) {
      StoredSubject replaced = subjects.put(subject.id().id(), subject);
      bytes += subject.footprint() - (replaced == null ? 0 : replaced.footprint());
    }

    QueriedStates states(String type) {
      List<SubjectState> rows = Lists.newArrayList(CurrentStates.statesOf(subjects.values()));
      return files == null
          ? new QueriedStates(rows)
          : new QueriedStates(
              rows, List.of(new QueriedStates.FiledType(type, files, subjects.keySet())));
    }
  }

  private final SegmentCache disk;
  private final long mostBytes;
  private final Cache<String, TypeSubjects> types;
  private final LoadingCache<String, Lock> locks =
      Caffeine.newBuilder().weakValues().build(type -> new ReentrantLock(true));

  public TypeStateCache(SegmentCache disk) {
    this(disk, MOST_BYTES);
  }

  TypeStateCache(SegmentCache disk, long mostBytes) {
    this.disk = disk;
    this.mostBytes = mostBytes;
    types =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(mostBytes)
            .<String, TypeSubjects>weigher((type, held) -> (int) held.bytes)
            .evictionListener((type, held, cause) -> discardFiles(held))
            .build();
  }

  /**
   * A type's states as of a snapshot, in no order. Empty if the snapshot is older than the cache,
   * or the cache on disk has no room.
   */
  public Optional<QueriedStates> states(String type, Set<String> staticItems, Reader reader) {
    Lock lock = locks.get(type);
    long nanos = reader.deadline().nanosLeft();
    if (!Uninterruptibles.tryLockUninterruptibly(lock, nanos, TimeUnit.NANOSECONDS)) {
      throw new QueryLimitException(QueryLimitException.Limit.TIME);
    }
    try {
      return Optional.ofNullable(subjects(type, staticItems, reader)).map(all -> all.states(type));
    } finally {
      lock.unlock();
    }
  }

  private @Nullable TypeSubjects subjects(String type, Set<String> staticItems, Reader reader) {
    LifelogHead head = reader.head();
    TypeSubjects held = types.getIfPresent(type);
    StateFiles files = held == null ? null : held.files;
    boolean filesHold =
        files != null
            && files.head().number() <= head.number()
            && files.head().purges() == head.purges()
            && files.staticItems().equals(staticItems)
            && areOnDisk(files);
    if (held != null && held.head.number() > head.number()) {
      return files != null && filesHold
          ? caughtUp(new TypeSubjects(files.head(), files), type, reader)
          : null;
    }
    TypeSubjects next = null;
    if (files == null || filesHold) {
      boolean usable = held != null && held.head.purges() == head.purges();
      next = caughtUp(usable ? held : null, type, reader);
    }
    if (next == null) {
      types.invalidate(type);
      discardFiles(held);
      Iterable<StoredSubject> all = reader.states().subjects(List.of(type));
      StateFiles written = StateFiles.write(all, head, staticItems, disk, reader.deadline());
      next = new TypeSubjects(head, written);
      if (!areOnDisk(written)) {
        discardFiles(next);
        return null;
      }
    }
    types.put(type, next);
    return next;
  }

  /** A copy with the changes up to the snapshot; null if that would not fit in memory. */
  private @Nullable TypeSubjects caughtUp(@Nullable TypeSubjects held, String type, Reader reader) {
    LifelogHead head = reader.head();
    long since = held == null ? -1 : held.head.number();
    if (since == head.number()) {
      return held;
    }
    TypeSubjects next = new TypeSubjects(head, held == null ? null : held.files);
    Set<SubjectId> unknown = new HashSet<>();
    if (held != null) {
      next.subjects.putAll(held.subjects);
      next.bytes = held.bytes;
      long from = Math.max(since, head.saved());
      for (LifelogChange change : reader.log().entries(from, head.number(), List.of(type))) {
        StateReplay.apply(change, id -> heldOrNoted(next, id, unknown), next::put);
      }
    }
    // The replay skipped what is saved, which may be gone from the log. These rows make up for it.
    Iterable<StoredSubject> saved =
        since < head.saved() ? reader.states().savedAfter(since, type) : List.of();
    for (StoredSubject subject : Iterables.concat(saved, reader.states().findEach(unknown))) {
      reader.deadline().check();
      next.put(subject);
      if (next.bytes > mostBytes) {
        break;
      }
    }
    return next.bytes > mostBytes ? null : next;
  }

  private static @Nullable StoredSubject heldOrNoted(
      TypeSubjects held, SubjectId id, Set<SubjectId> unknown) {
    StoredSubject subject = held.subjects.get(id.id());
    if (subject == null) {
      unknown.add(id);
    }
    return subject;
  }

  private boolean areOnDisk(StateFiles files) {
    Optional<PinnedSegments> pinned = disk.pinIfCached(files.files());
    pinned.ifPresent(PinnedSegments::close);
    return pinned.isPresent();
  }

  private void discardFiles(@Nullable TypeSubjects held) {
    if (held != null && held.files != null) {
      disk.discardLocal(held.files.files());
    }
  }
}
