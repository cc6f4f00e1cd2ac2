package dev.tendril.standalone;

import dev.tendril.embedded.EmbeddedPostgres;
import dev.tendril.embedded.HubDataFolder;
import dev.tendril.embedded.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Repeats a hub's later subject deletions and key changes in its restored backup. */
record RestoredBackupUpdater(Path data) {
  /** Updates the restored folder, starting each folder's embedded database briefly if needed. */
  PurgeAndRevokeReplayer.Counts applyTo(HubDataFolder restored)
      throws IOException, InterruptedException {
    Path secret = data.resolve("secrets/tokens");
    if (!Files.exists(secret)
        || !Files.readString(secret).strip().equals(restored.secret("tokens"))) {
      throw new StartupException(data + " is not the folder of the hub that this backup is of");
    }
    HubDataFolder newer = HubDataFolder.at(data);
    PurgeAndRevokeReplayer replayer = read(newer);
    // The backup's admin.key may hold a replaced secret, which would become valid again.
    if (Files.exists(ServiceUrlsAndKeys.adminKeyFile(newer))) {
      HubDataFolder.write(
          ServiceUrlsAndKeys.adminKeyFile(restored),
          Files.readString(ServiceUrlsAndKeys.adminKeyFile(newer)));
    } else {
      Files.deleteIfExists(ServiceUrlsAndKeys.adminKeyFile(restored));
    }
    return whileRunning(restored, replayer::replayIn);
  }

  @SuppressWarnings("try") // The try block only holds the lock, and never reads the variable.
  private static PurgeAndRevokeReplayer read(HubDataFolder newer)
      throws IOException, InterruptedException {
    if (DataFolderLock.isHeld(newer.root()) || !ServiceUrlsAndKeys.usesEmbeddedDatabase(newer)) {
      return connected(
          Files.readString(newer.run("database.url")).strip(), PurgeAndRevokeReplayer::new);
    }
    try (DataFolderLock lock = DataFolderLock.take(newer)) {
      return whileRunning(newer, PurgeAndRevokeReplayer::new);
    }
  }

  private static <T> T whileRunning(HubDataFolder folder, Function<JdbcClient, T> work)
      throws IOException, InterruptedException {
    try (var postgres = new EmbeddedPostgres(folder)) {
      postgres.start();
      return connected(postgres.url(), work);
    }
  }

  private static <T> T connected(String url, Function<JdbcClient, T> work) {
    try (var connection = new SingleConnectionDataSource(url, true)) {
      return work.apply(JdbcClient.create(connection));
    } catch (DataAccessException e) {
      throw new StartupException(
          "cannot repeat the purges and revocations, so nothing was restored: "
              + NestedExceptionUtils.getMostSpecificCause(e).getMessage(),
          e);
    }
  }
}
