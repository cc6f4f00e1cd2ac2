package dev.tendril.view.aggregation;

import com.google.common.hash.Hashing;
import com.google.common.io.Closer;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingSpool;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a view's buffer readings that may be of more groups than it holds. If those groups come
 * interleaved, nearly every reading would cost a write of its group. So readings that find no room
 * go to temporary files, by a hash of their group, and the files are aggregated one at a time.
 */
public final class ViewGroupPartitioner implements Closeable {
  private static final int FILES = 32;

  /** Bounds the disk that the files take. A group is written about once for each such amount. */
  private static final long MOST_SPILLED_BYTES = 256 << 20;

  /** If this many readings went into a full buffer, writing it costs less than spilling would. */
  private static final int WORTH_A_WRITE = 8 * ViewDeltaBuffer.ROOM;

  private final ViewDeltaBuffer buffer;
  private final int depth;
  private final Map<Integer, ReadingSpool> files = new HashMap<>();
  private long buffered;
  private long spilledBytes;

  private ViewGroupPartitioner(ViewDeltaBuffer buffer, int depth) {
    this.buffer = buffer;
    this.depth = depth;
  }

  /** Adds all the readings that the scan passes on, and flushes the buffer. */
  public static void addAll(Consumer<Consumer<LoggedReading>> scan, ViewDeltaBuffer buffer) {
    new ViewGroupPartitioner(buffer, 0).run(scan);
  }

  private void run(Consumer<Consumer<LoggedReading>> scan) {
    try (ViewGroupPartitioner unused = this) {
      scan.accept(this::add);
      drain();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void add(LoggedReading reading) {
    List<@Nullable Object> group = buffer.addIfRoom(reading);
    if (group == null) {
      buffered++;
    } else if (files.isEmpty() ? buffered >= WORTH_A_WRITE : spilledBytes >= MOST_SPILLED_BYTES) {
      drain();
      add(reading);
    } else {
      // Each depth hashes differently, or a file's readings would all go to one file again.
      int hash = Hashing.murmur3_32_fixed(depth).hashInt(group.hashCode()).asInt();
      files
          .computeIfAbsent(Math.floorMod(hash, FILES), file -> ReadingSpool.inTempFolder())
          .add(reading);
      spilledBytes += reading.footprint();
    }
  }

  private void drain() {
    buffer.flush();
    for (ReadingSpool file : files.values()) {
      new ViewGroupPartitioner(buffer, depth + 1).run(file.read()::forEachRemaining);
    }
    files.clear();
    buffered = 0;
    spilledBytes = 0;
  }

  @Override
  public void close() throws IOException {
    try (Closer all = Closer.create()) {
      files.values().forEach(all::register);
    }
  }
}
