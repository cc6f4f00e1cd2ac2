package dev.tendril.history.storage;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.duckdb.QueryLimitException;
import dev.tendril.platform.OutageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Keeps local copies of segments (Parquet files of readings), for DuckDB to read. */
public final class SegmentCache {
  private static final Executor FETCHERS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("segment-fetch-%d").build());

  private final SegmentStore store;
  private final SegmentCacheIndex index;

  /** Uses the one cache of this process, which the first caller's settings create. */
  public SegmentCache(SegmentStore store, Path cache, long maxBytes) throws IOException {
    this(store, SegmentCacheIndex.ofProcess(cache, maxBytes));
  }

  SegmentCache(SegmentStore store, SegmentCacheIndex index) {
    this.store = store;
    this.index = index;
  }

  /** This process's folder, which is the only one that DuckDB may touch. */
  public Path folder() {
    try {
      return index.claim.folder();
    } catch (IOException e) {
      throw diskFailed(e);
    }
  }

  /** A new path in the folder. The caller deletes the file, or passes it to {@link #store}. */
  public Path scratch() {
    return folder().resolve(UUID.randomUUID() + ".tmp");
  }

  /**
   * Fetches those of the files that are missing or damaged here. Call it in the transaction that
   * read their names: a replaced file stays in the store only while an older snapshot is open.
   *
   * @throws DamagedSegmentException if the stored copy is damaged too
   * @throws OutageException if the store is out of reach
   */
  public PinnedSegments pin(Collection<SegmentFile> files) {
    try {
      List<CachedSegment> segments = index.pin(files);
      try {
        index.trim();
        for (CachedSegment segment : segments) {
          segment.load(store);
        }
      } catch (IOException | RuntimeException | Error e) {
        index.unpin(segments);
        throw e;
      }
      return new PinnedSegments(index, segments);
    } catch (IOException e) {
      throw diskFailed(e);
    }
  }

  /** Like {@link #pin(Collection)}. A fetch that misses the deadline goes on, for a later query. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for an abandoned fetch.
  public PinnedSegments pin(Collection<SegmentFile> files, QueryDeadline deadline) {
    deadline.check();
    Optional<PinnedSegments> cached = pinIfCached(files);
    if (cached.isPresent()) {
      return cached.get();
    }
    var fetch = CompletableFuture.supplyAsync(() -> pin(files), FETCHERS);
    try {
      return fetch.get(deadline.nanosLeft(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException | InterruptedException e) {
      fetch.thenAccept(PinnedSegments::close);
      throw e instanceof InterruptedException stop
          ? OutageException.stopping(stop)
          : new QueryLimitException(QueryLimitException.Limit.TIME);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(Objects.requireNonNullElse(e.getCause(), e));
      throw new IllegalStateException(e);
    }
  }

  /** Pins the files only if all are here and intact. */
  public Optional<PinnedSegments> pinIfCached(Collection<SegmentFile> files) {
    try {
      List<CachedSegment> segments = index.pin(files);
      boolean intact = false;
      try {
        intact = allIntact(segments);
      } finally {
        if (!intact) {
          index.unpin(segments);
        }
      }
      return intact ? Optional.of(new PinnedSegments(index, segments)) : Optional.empty();
    } catch (IOException e) {
      throw diskFailed(e);
    }
  }

  /** Stores a new file durably, and moves it into the cache. If that fails, it is deleted. */
  public SegmentFile store(Path written) {
    try {
      try {
        return moveIn(written, store.put(written));
      } finally {
        Files.deleteIfExists(written);
      }
    } catch (IOException e) {
      throw diskFailed(e);
    }
  }

  /**
   * Moves in a file that is stored nowhere else, and that its owner can make again. The next purge
   * deletes it.
   *
   * @param purges how many purges there had been when its contents were read
   */
  public SegmentFile keepLocal(Path written, long purges) {
    try {
      SegmentFile file = SegmentFile.of(UUID.randomUUID(), written);
      index.local.put(file.id(), purges);
      moveIn(written, file);
      if (store.purges() != purges) {
        index.evict(Set.of(file.id()), true);
      }
      return file;
    } catch (IOException e) {
      throw diskFailed(e);
    }
  }

  /** Leaves files from {@link #keepLocal} for {@link #evictRetired} to delete. */
  public void discardLocal(Collection<SegmentFile> files) {
    files.forEach(file -> index.local.remove(file.id()));
  }

  /** Deletes the copies of files that have been replaced, unless they are pinned. */
  public void evictRetired() {
    evictAllBut(store::current, false);
  }

  /** Deletes the copies of files that the store has deleted, even if that fails their readers. */
  public void evictDeleted() {
    evictAllBut(store::all, true);
  }

  private SegmentFile moveIn(Path written, SegmentFile file) throws IOException {
    List<CachedSegment> segments = index.pin(List.of(file));
    try {
      segments.get(0).replaceWith(written);
      return file;
    } finally {
      index.unpin(segments);
    }
  }

  private static boolean allIntact(List<CachedSegment> segments) throws IOException {
    for (CachedSegment segment : segments) {
      if (!segment.isIntact()) {
        return false;
      }
    }
    return true;
  }

  private void evictAllBut(Supplier<Set<UUID>> kept, boolean pinnedToo) {
    try {
      index.claim.deleteAbandoned();
      Set<UUID> unwanted = index.ids();
      if (!unwanted.isEmpty()) {
        unwanted.removeAll(kept.get());
        if (!index.local.isEmpty()) {
          long purges = store.purges();
          unwanted.removeIf(id -> index.local.getOrDefault(id, -1L) >= purges);
        }
        index.evict(unwanted, pinnedToo);
      }
    } catch (IOException e) {
      throw diskFailed(e);
    }
  }

  private static OutageException diskFailed(IOException cause) {
    return new OutageException("The cache of segments cannot use its disk.", cause);
  }
}
