package dev.tendril.agent.camera;

import dev.tendril.model.BadInputException;
import dev.tendril.model.EpochMicros;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A camera's newest frames, unmodified: one file each, named by its time in microseconds. */
public final class FrameArchive {
  private static final String ENDING = ".frame";

  /** Bounds the in-memory index, which takes about 80 bytes for each frame. */
  private static final int MOST_FRAMES = 200_000;

  /** The disk's block size. File sizes are rounded up to a multiple of it. */
  private static final int BLOCK = 4096;

  /** The archive stops growing below this much free disk, which leaves room for readings. */
  private static final long RESERVE = 256 << 20;

  private final Path folder;
  private final long mostBytes;
  private final Duration age;
  private final InstantSource clock;
  private @Nullable NavigableMap<Long, Integer> sizes;
  private long bytes;

  public FrameArchive(Path folder, long mostBytes, Duration age, InstantSource clock) {
    this.folder = folder;
    this.mostBytes = mostBytes;
    this.age = age;
    this.clock = clock;
  }

  /** The time of the first frame that is later than the given one. */
  public synchronized Optional<Instant> after(Instant time) {
    long floor = Math.max(EpochMicros.of(time), oldest() - 1);
    return Optional.ofNullable(index().higherKey(floor)).map(EpochMicros::toInstant);
  }

  /** Reads the frame of this time. Throws {@link BadInputException} if it has been evicted. */
  public byte[] read(Instant time) {
    return CameraImageReader.read(file(EpochMicros.of(time)));
  }

  /** Evicts old frames before writing, so that the size limit is never exceeded. */
  public synchronized void add(Instant time, byte[] frame) {
    long micros = EpochMicros.of(time);
    int size = onDisk(frame.length);
    if (size > mostBytes) {
      throw new BadInputException(
          "A frame of %d bytes is larger than the whole archive.".formatted(size));
    }
    NavigableMap<Long, Integer> index = index();
    if (micros < oldest() || index.containsKey(micros)) {
      return;
    }
    if (folder.toFile().getUsableSpace() < RESERVE) {
      if (bytes < size) {
        throw new BadInputException("The disk has under 256 MB free, so no frame is archived.");
      }
      for (long most = bytes - size; bytes > most; ) {
        drop(index.firstKey());
      }
    }
    index.put(micros, size);
    bytes += size;
    trim();
    if (index.containsKey(micros)) {
      try {
        Files.write(file(micros), frame);
      } catch (IOException e) {
        drop(micros);
        throw failure(e);
      }
    }
  }

  /** Deletes the frames that are no later than this. */
  synchronized void clearTo(Instant time) {
    List.copyOf(index().headMap(EpochMicros.of(time), true).keySet()).forEach(this::drop);
  }

  /** Deletes the oldest frames until the archive is within its limits. */
  synchronized void trim() {
    NavigableMap<Long, Integer> index = index();
    while (!index.isEmpty()
        && (bytes > mostBytes || index.size() > MOST_FRAMES || index.firstKey() < oldest())) {
      drop(index.firstKey());
    }
  }

  private void drop(long micros) {
    try {
      Files.deleteIfExists(file(micros));
    } catch (IOException e) {
      throw failure(e);
    }
    bytes -= Objects.requireNonNull(index().remove(micros));
  }

  /** Loads the index on first use, so that a large folder does not delay the agent's start. */
  private NavigableMap<Long, Integer> index() {
    if (sizes == null) {
      NavigableMap<Long, Integer> found = new TreeMap<>();
      try (var files = Files.newDirectoryStream(Files.createDirectories(folder))) {
        for (Path file : files) {
          String name = file.getFileName().toString();
          if (name.matches("\\d{1,18}\\" + ENDING)) {
            found.put(Long.valueOf(name.replace(ENDING, "")), onDisk(Files.size(file)));
          }
        }
      } catch (IOException e) {
        throw failure(e);
      }
      bytes = found.values().stream().mapToLong(Integer::longValue).sum();
      sizes = found;
    }
    return sizes;
  }

  private long oldest() {
    return Math.max(0, EpochMicros.of(clock.instant().minus(age)));
  }

  private Path file(long micros) {
    return folder.resolve(micros + ENDING);
  }

  private static int onDisk(long length) {
    return (int) ((length + BLOCK - 1) / BLOCK * BLOCK);
  }

  private static BadInputException failure(IOException cause) {
    return new BadInputException("The archive's folder cannot be used: " + cause);
  }
}
