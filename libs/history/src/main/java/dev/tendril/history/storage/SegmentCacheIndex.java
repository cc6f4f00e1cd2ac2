package dev.tendril.history.storage;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the cached files and which are in use (pinned). Past the size limit, it deletes the least
 * recently used of the others.
 */
final class SegmentCacheIndex {
  private static @Nullable SegmentCacheIndex ofProcess;

  final CacheFolderClaim claim;

  /** The files that are in no store, each with the count of purges that it reflects. */
  final Map<UUID, Long> local = new ConcurrentHashMap<>();

  private final long maxBytes;
  private final Map<UUID, CachedSegment> oldestFirst = new LinkedHashMap<>(16, 0.75f, true);
  private final Multiset<CachedSegment> pins = HashMultiset.create();
  private long bytes;

  SegmentCacheIndex(Path cache, long maxBytes) throws IOException {
    claim = new CacheFolderClaim(cache);
    this.maxBytes = maxBytes;
  }

  /** Services in one JVM share a DuckDB, and so a folder. The first one's settings apply. */
  static synchronized SegmentCacheIndex ofProcess(Path cache, long maxBytes) throws IOException {
    if (ofProcess == null) {
      ofProcess = new SegmentCacheIndex(cache, maxBytes);
    }
    return ofProcess;
  }

  /** Reserves a place for each file. Loading it is up to the caller. */
  synchronized List<CachedSegment> pin(Collection<SegmentFile> files) throws IOException {
    Path folder = claim.folder();
    List<CachedSegment> pinned = new ArrayList<>();
    for (SegmentFile file : files) {
      CachedSegment segment = oldestFirst.get(file.id());
      if (segment == null) {
        segment = new CachedSegment(file, folder);
        oldestFirst.put(file.id(), segment);
        bytes += file.bytes();
      }
      pinned.add(segment);
    }
    pins.addAll(pinned);
    return pinned;
  }

  synchronized void unpin(List<CachedSegment> segments) throws IOException {
    segments.forEach(pins::remove);
    trim();
  }

  synchronized void trim() throws IOException {
    if (bytes > maxBytes) {
      for (CachedSegment segment : List.copyOf(oldestFirst.values())) {
        if (bytes > maxBytes && !pins.contains(segment)) {
          remove(segment);
        }
      }
    }
  }

  synchronized Set<UUID> ids() {
    return new HashSet<>(oldestFirst.keySet());
  }

  synchronized void evict(Set<UUID> ids, boolean pinnedToo) throws IOException {
    for (CachedSegment segment : List.copyOf(oldestFirst.values())) {
      if (ids.contains(segment.file.id()) && (pinnedToo || !pins.contains(segment))) {
        remove(segment);
      }
    }
  }

  private void remove(CachedSegment segment) throws IOException {
    segment.delete();
    oldestFirst.remove(segment.file.id());
    local.remove(segment.file.id());
    bytes -= segment.file.bytes();
  }
}
