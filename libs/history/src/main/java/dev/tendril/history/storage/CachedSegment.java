package dev.tendril.history.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** The local copy of one segment (a file of readings). */
final class CachedSegment {
  /** The checksum is checked again after this long, since a failing disk changes no file time. */
  private static final long TRUSTED_NANOS = Duration.ofMinutes(1).toNanos();

  final SegmentFile file;
  final Path path;

  /** The file's size and times when its checksum was last right, and when that was. */
  private record Check(Map<String, Object> attributes, long nanos) {}

  private volatile Check lastCheck = new Check(Map.of(), 0);

  CachedSegment(SegmentFile file, Path folder) {
    this.file = file;
    path = folder.resolve(SegmentFile.name(file.id()));
  }

  /** Fetches the file, unless an intact copy is here. */
  synchronized void load(SegmentStore store) throws IOException {
    if (!isIntact()) {
      try {
        store.fetch(file, draft());
        replaceWith(draft());
      } finally {
        Files.deleteIfExists(draft());
      }
    }
  }

  /** Moves in a file whose checksum is known to be right. */
  synchronized void replaceWith(Path intact) throws IOException {
    Files.move(intact, path, ATOMIC_MOVE);
    trust(attributes());
  }

  /** Does not wait for a fetch under way, which fails when it finds its draft gone. */
  void delete() throws IOException {
    Files.deleteIfExists(draft());
    Files.deleteIfExists(path);
  }

  /** Does not wait for a fetch under way. */
  boolean isIntact() throws IOException {
    try {
      Map<String, Object> now = attributes();
      Check last = lastCheck;
      if (now.equals(last.attributes()) && System.nanoTime() - last.nanos() < TRUSTED_NANOS) {
        return true;
      }
      if (!file.matches(path)) {
        return false;
      }
      trust(now);
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private void trust(Map<String, Object> attributes) {
    lastCheck = new Check(attributes, System.nanoTime());
  }

  private Map<String, Object> attributes() throws IOException {
    return Files.readAttributes(path, "unix:size,lastModifiedTime,ctime");
  }

  private Path draft() {
    return path.resolveSibling(file.id() + ".part");
  }
}
