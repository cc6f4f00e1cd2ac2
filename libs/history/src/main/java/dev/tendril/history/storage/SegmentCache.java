package dev.tendril.history.storage;

import dev.tendril.platform.OutageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/** Keeps local copies of segments (Parquet files of readings), for DuckDB to read. */
public final class SegmentCache {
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

  /** Stores a new file durably, and moves it into the cache. If that fails, it is deleted. */
  public SegmentFile store(Path written) {
    try {
      try {
        SegmentFile file = store.put(written);
        List<CachedSegment> segments = index.pin(List.of(file));
        try {
          segments.get(0).replaceWith(written);
        } finally {
          index.unpin(segments);
        }
        return file;
      } finally {
        Files.deleteIfExists(written);
      }
    } catch (IOException e) {
      throw diskFailed(e);
    }
  }

  /** Deletes the copies of files that have been replaced, unless they are pinned. */
  public void evictRetired() {
    evictAllBut(store::current, false);
  }

  /** Deletes the copies of files that the store has deleted, even if that fails their readers. */
  public void evictDeleted() {
    evictAllBut(store::all, true);
  }

  private void evictAllBut(Supplier<Set<UUID>> kept, boolean pinnedToo) {
    try {
      index.claim.deleteAbandoned();
      Set<UUID> unwanted = index.ids();
      if (!unwanted.isEmpty()) {
        unwanted.removeAll(kept.get());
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
