package dev.tendril.standalone;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import dev.tendril.embedded.HubDataFolder;
import dev.tendril.embedded.StartupException;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "restore", description = "Make a hub's folder from a backup.")
final class RestoreCommand implements Callable<Integer> {
  @Mixin DataFolderOption data = new DataFolderOption();

  @Parameters(paramLabel = "FILE", description = "What `tendril backup` wrote.")
  Path file = Path.of("");

  @Option(
      names = "--newer",
      paramLabel = "DIR",
      description =
          "The hub's own folder, if it can still be read: repeats its later purges, revocations and rotations.")
  @Nullable Path newer;

  @Override
  public Integer call() throws IOException, InterruptedException {
    requireEmpty();
    try (ZipFile zip = new ZipFile(file.toFile())) {
      if (!BackupCommand.FORMAT.equals(zip.getComment())) {
        throw new StartupException(file + " is no backup, or one of a later version of Tendril");
      }
      restore(zip, HubDataFolder.at(data.path));
    } catch (ZipException | EOFException e) {
      throw new StartupException(
          "%s is damaged, cut short or no backup (%s)".formatted(file, e.getMessage()), e);
    }
    System.out.printf("Restored. Start it with: tendril up --data %s%n", data.path);
    return 0;
  }

  private void requireEmpty() throws IOException {
    if (Files.exists(data.path)) {
      try (Stream<Path> files = Files.walk(data.path.toRealPath())) {
        if (!files.allMatch(Files::isDirectory)) {
          throw new StartupException(
              data.path + " is not empty; move it away, or choose another folder with --data");
        }
      }
    }
  }

  /** Unpacks the backup. The database is moved in last, so no hub starts on a partial restore. */
  private void restore(ZipFile zip, HubDataFolder folder) throws IOException, InterruptedException {
    Path draft = Files.createTempDirectory(folder.root(), ".restore");
    try {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        unpack(zip, entry, draft);
      }
      String removals = repeatRemovals(draft);
      try (Stream<Path> files = Files.walk(draft)) {
        for (Path setting : files.filter(each -> isSetting(draft, each)).toList()) {
          HubDataFolder.write(
              folder.root().resolve(draft.relativize(setting)), Files.readString(setting));
        }
      }
      Files.move(draft.resolve("postgres"), folder.root().resolve("postgres"), ATOMIC_MOVE);
      System.out.println(removals);
    } finally {
      FileSystemUtils.deleteRecursively(draft);
    }
  }

  /** With --newer, repeats later subject deletions and key changes. Returns a message to print. */
  private String repeatRemovals(Path draft) throws IOException, InterruptedException {
    if (newer == null) {
      return "Subjects that were purged since the backup are back, and keys that were revoked since work again."
          + " If the hub's own folder can still be read, restore again with --newer DIR.";
    }
    var counts = new RestoredBackupUpdater(newer).applyTo(HubDataFolder.at(draft));
    return "Repeated from %s: %d purged, %d revoked, %d rotated."
        .formatted(newer, counts.subjects(), counts.revoked(), counts.rotated());
  }

  private static boolean isSetting(Path draft, Path file) {
    return file.equals(draft.resolve("admin.key"))
        || file.equals(draft.resolve(ObjectStoreVariables.ORIGINAL_URL_FILE))
        || draft.resolve("secrets").equals(file.getParent());
  }

  private static void unpack(ZipFile zip, ZipEntry entry, Path draft) throws IOException {
    Path path = draft.resolve(entry.getName()).normalize();
    if (!path.startsWith(draft)) {
      throw new ZipException("a path leads out of the folder");
    }
    Files.createDirectories(
        entry.isDirectory() ? path : path.getParent(), asFileAttribute(fromString("rwx------")));
    if (entry.isDirectory()) {
      return;
    }
    Files.createFile(path, asFileAttribute(fromString("rw-------")));
    // ZipFile does not compare checksums by itself.
    try (var in = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
        OutputStream out = Files.newOutputStream(path)) {
      in.transferTo(out);
      if (in.getChecksum().getValue() != entry.getCrc()) {
        throw new ZipException("wrong checksum of " + entry.getName());
      }
    }
  }
}
