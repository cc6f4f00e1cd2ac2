package dev.tendril.history.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** Intact local copies of segments (files of readings), which stay on disk until this is closed. */
public final class PinnedSegments implements AutoCloseable {
  private final SegmentCacheIndex index;
  private List<CachedSegment> segments;

  PinnedSegments(SegmentCacheIndex index, List<CachedSegment> segments) {
    this.index = index;
    this.segments = segments;
  }

  /** In the order in which the files were asked for. */
  public List<Path> paths() {
    return segments.stream().map(segment -> segment.path).toList();
  }

  @Override
  public void close() {
    List<CachedSegment> released = segments;
    segments = List.of();
    try {
      index.unpin(released);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
