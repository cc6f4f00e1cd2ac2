package dev.tendril.history.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.springframework.util.FileSystemUtils;

/**
 * Gives this process a folder of its own in a cache that several may share. The owner of the folder
 * {@code n} holds a lock on byte n of the file {@code lock}, which ends when the process does.
 */
final class CacheFolderClaim {
  private final Path root;
  private final FileChannel locks;
  private final Path folder;

  CacheFolderClaim(Path cache) throws IOException {
    root = createPrivate(cache).toRealPath();
    locks = FileChannel.open(root.resolve("lock"), CREATE, WRITE);
    int number = 0;
    while (locks.tryLock(number, 1, false) == null) {
      number++;
    }
    folder = root.resolve(String.valueOf(number));
    FileSystemUtils.deleteRecursively(folder);
  }

  /** Creates the folder if it is missing, since an admin may delete a cache at any time. */
  Path folder() throws IOException {
    return createPrivate(folder);
  }

  /** Deletes the folders of processes that have ended. */
  synchronized void deleteAbandoned() throws IOException {
    try (var folders = Files.newDirectoryStream(createPrivate(root))) {
      for (Path other : folders) {
        String name = other.getFileName().toString();
        if (name.matches("\\d{1,9}") && !other.equals(folder)) {
          try (FileLock unowned = locks.tryLock(Integer.parseInt(name), 1, false)) {
            if (unowned != null) {
              FileSystemUtils.deleteRecursively(other);
            }
          }
        }
      }
    }
  }

  private static Path createPrivate(Path folder) throws IOException {
    var ownerOnly =
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
    return Files.isDirectory(folder) ? folder : Files.createDirectories(folder, ownerOnly);
  }
}
