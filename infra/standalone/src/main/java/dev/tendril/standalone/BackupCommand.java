package dev.tendril.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tendril.embedded.EmbeddedPostgres;
import dev.tendril.embedded.HubDataFolder;
import dev.tendril.embedded.PostgresBaseBackup;
import dev.tendril.embedded.StartupException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Copy a hub's data and secrets to a file, while it runs.")
final class BackupCommand extends ForegroundCommand {
  /** The ZIP file's comment, which names the version of the format. */
  static final String FORMAT = "Tendril backup 1";

  @Mixin DataFolderOption data = new DataFolderOption();

  @Parameters(paramLabel = "FILE", description = "The ZIP file to make.")
  Path file = Path.of("");

  private boolean done;

  @Override
  public Integer call() throws IOException {
    super.call();
    return done ? 0 : 1;
  }

  @Override
  void run() throws IOException, InterruptedException {
    if (Files.exists(file)) {
      throw new StartupException(file + " exists; a backup replaces no file");
    }
    HubDataFolder folder = hubFolder();
    // Write to an owner-only temporary file, and rename it once it is complete.
    Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".tendril", ".tmp");
    closeOnExit(() -> Files.deleteIfExists(draft));
    if (!DataFolderLock.isHeld(folder.root())) {
      closeOnExit(DataFolderLock.take(folder));
      SharedLoggingSystem.sendTo(folder.log("hub"));
      closeOnExit(new EmbeddedPostgres(folder)).start();
    }
    write(folder, draft);
    Files.move(draft, file, ATOMIC_MOVE);
    done = true;
    System.out.printf(
        "Wrote %s (%.1f MB). It holds the admin key and every secret.%n",
        file, Files.size(file) / 1e6);
    if (ObjectStoreVariables.url(folder).isPresent()) {
      System.out.println(
          "It does not hold the readings in the object store. Copy those now: see docs/storage.md.");
    }
  }

  private HubDataFolder hubFolder() throws IOException {
    if (!Files.exists(data.path.resolve("secrets/tokens"))) {
      throw new StartupException(
          "no hub has run in %s; name its folder with --data".formatted(data.path));
    }
    HubDataFolder folder = HubDataFolder.at(data.path);
    if (!ServiceUrlsAndKeys.usesEmbeddedDatabase(folder)) {
      throw new StartupException(
          "this hub's database is your own; use pg_dump, and keep admin.key and secrets/ with the dump");
    }
    return folder;
  }

  private static void write(HubDataFolder folder, Path draft) throws IOException {
    try (FileChannel disk = FileChannel.open(draft, WRITE);
        var buffered = new BufferedOutputStream(Channels.newOutputStream(disk), 1 << 16);
        var zip = new ZipOutputStream(buffered)) {
      zip.setComment(FORMAT);
      zip.setLevel(Deflater.BEST_SPEED);
      PostgresBaseBackup.take(folder, zip);
      for (Path secret : secrets(folder)) {
        zip.putNextEntry(new ZipEntry(folder.root().relativize(secret).toString()));
        Files.copy(secret, zip);
      }
      Optional<String> objectStore = ObjectStoreVariables.url(folder);
      if (objectStore.isPresent()) {
        zip.putNextEntry(new ZipEntry(ObjectStoreVariables.ORIGINAL_URL_FILE));
        zip.write(objectStore.get().getBytes(UTF_8));
      }
      zip.finish();
      zip.flush();
      disk.force(true);
    }
  }

  private static List<Path> secrets(HubDataFolder folder) throws IOException {
    try (Stream<Path> secrets = Files.list(folder.root().resolve("secrets"))) {
      var all = new ArrayList<>(secrets.toList());
      Stream.of(ServiceUrlsAndKeys.adminKeyFile(folder)).filter(Files::exists).forEach(all::add);
      return all;
    }
  }
}
