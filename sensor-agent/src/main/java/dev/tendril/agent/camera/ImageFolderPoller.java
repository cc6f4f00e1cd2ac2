package dev.tendril.agent.camera;

import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.SqliteTransaction.RowReader;
import dev.tendril.model.BadInputException;
import dev.tendril.model.EpochMicros;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Clock;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Processes each image file in a folder once, oldest first, and never changes the files. No frame
 * is skipped: files wait on disk under load, and until a query from the hub needs them.
 */
final class ImageFolderPoller {
  static final String TABLE =
      """
      CREATE TABLE camera_files (
        camera TEXT NOT NULL, name TEXT NOT NULL, modified INTEGER NOT NULL, size INTEGER NOT NULL,
        PRIMARY KEY (camera, name, modified, size)) WITHOUT ROWID
      """;

  private static final Pattern PICTURE = Pattern.compile("(?i)[^.].*\\.(jpe?g|png)");
  private static final int DEEPEST = 8;
  private static final int MOST_FILES = 100_000;

  /** Includes the modification time and size, so that a rewritten file counts as a new frame. */
  private record FileVersion(String name, long modified, long size) {}

  private static final Comparator<FileVersion> BY_AGE =
      Comparator.comparingLong(FileVersion::modified).thenComparing(FileVersion::name);

  private final Clock clock;
  private final AgentDatabase store;
  private final CameraFrameProcessor camera;
  private final Path folder;
  private @Nullable Set<FileVersion> taken;
  private Set<FileVersion> fresh = Set.of();
  private long lastTime;

  ImageFolderPoller(Clock clock, AgentDatabase store, CameraFrameProcessor camera, Path folder) {
    this.clock = clock;
    this.store = store;
    this.camera = camera;
    this.folder = folder;
  }

  void poll() {
    Set<FileVersion> found = list();
    Set<FileVersion> done = taken();
    forget(done.stream().filter(each -> !found.contains(each)).toList());
    found.removeAll(done);
    Set<FileVersion> seenBefore = fresh;
    fresh = found;
    // Skip files that have changed since the last poll, since they may be half written.
    for (FileVersion file : found.stream().filter(seenBefore::contains).sorted(BY_AGE).toList()) {
      if (Thread.currentThread().isInterrupted() || !camera.needsFrames()) {
        return;
      }
      take(file);
      String insert = "INSERT OR IGNORE INTO camera_files VALUES (?, ?, ?, ?)";
      store.update(insert, camera.id(), file.name(), file.modified(), file.size());
      done.add(file);
    }
  }

  private void take(FileVersion file) {
    byte[] bytes;
    try {
      bytes = CameraImageReader.read(folder.resolve(file.name()));
    } catch (BadInputException e) {
      camera.reject(file.name(), e);
      return;
    }
    long time = Math.min(file.modified(), EpochMicros.of(clock.instant()));
    // Files copied together can share a modification time, but frame times must be unique.
    if (time <= lastTime && lastTime - time < MOST_FILES) {
      time = lastTime + 1;
    }
    camera.process(file.name(), EpochMicros.toInstant(time), bytes);
    lastTime = time;
  }

  private Set<FileVersion> list() {
    if (!Files.isDirectory(folder)) {
      throw new BadInputException("There is no folder %s.".formatted(folder));
    }
    Set<FileVersion> found = new HashSet<>();
    SimpleFileVisitor<Path> collector =
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes facts) {
            if (facts.isRegularFile() && PICTURE.matcher(file.getFileName().toString()).matches()) {
              long modified = EpochMicros.of(facts.lastModifiedTime().toInstant());
              found.add(
                  new FileVersion(folder.relativize(file).toString(), modified, facts.size()));
            }
            if (found.size() > MOST_FILES) {
              throw new BadInputException(
                  "%s has more than 100,000 pictures. Delete the old ones.".formatted(folder));
            }
            return FileVisitResult.CONTINUE;
          }

          /** Skips the file: the program that fills the folder may have just deleted it. */
          @Override
          public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
            if (file.equals(folder)) {
              throw cause;
            }
            return FileVisitResult.CONTINUE;
          }
        };
    try {
      Files.walkFileTree(folder, Set.of(FileVisitOption.FOLLOW_LINKS), DEEPEST, collector);
    } catch (IOException e) {
      throw new BadInputException("%s cannot be read: %s".formatted(folder, e));
    }
    return found;
  }

  private Set<FileVersion> taken() {
    if (taken == null) {
      String query = "SELECT name, modified, size FROM camera_files WHERE camera = ?";
      RowReader<FileVersion> file =
          row -> new FileVersion(row.getString(1), row.getLong(2), row.getLong(3));
      taken = new HashSet<>(store.list(query, file, camera.id()));
    }
    return taken;
  }

  private void forget(List<FileVersion> gone) {
    if (!gone.isEmpty()) {
      String delete =
          "DELETE FROM camera_files WHERE (camera, name, modified, size) = (?, ?, ?, ?)";
      store.run(
          sql ->
              gone.forEach(
                  it -> sql.update(delete, camera.id(), it.name(), it.modified(), it.size())));
      gone.forEach(taken()::remove);
    }
  }
}
