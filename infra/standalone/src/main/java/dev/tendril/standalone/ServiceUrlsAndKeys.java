package dev.tendril.standalone;

import dev.tendril.embedded.EmbeddedPostgres;
import dev.tendril.embedded.HubDataFolder;
import dev.tendril.model.HubComponent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The servers' URLs and the keys that a service needs. All are secret. */
record ServiceUrlsAndKeys(
    String databaseUrl,
    String brokerUrl,
    String secret,
    String adminKey,
    SigningKeyFiles signingKeys,
    Map<String, String> objectStore) {
  private static final String DATABASE_FILE = "database.url";
  private static final String BROKER_FILE = "broker.url";

  /** Saves the URLs in the data folder, for service instances that are started later. */
  static ServiceUrlsAndKeys publish(HubDataFolder folder, String databaseUrl, String brokerUrl)
      throws IOException {
    HubDataFolder.write(folder.run(DATABASE_FILE), databaseUrl + "\n");
    HubDataFolder.write(folder.run(BROKER_FILE), brokerUrl + "\n");
    new SigningKeyFiles(folder).createIfMissing();
    return read(folder);
  }

  static ServiceUrlsAndKeys read(HubDataFolder folder) throws IOException {
    return new ServiceUrlsAndKeys(
        Files.readString(folder.run(DATABASE_FILE)).strip(),
        Files.readString(folder.run(BROKER_FILE)).strip(),
        folder.secret("tokens"),
        HubDataFolder.secretIn(adminKeyFile(folder)),
        new SigningKeyFiles(folder),
        ObjectStoreVariables.read(folder));
  }

  /** Whether the last run used the embedded database. True for a freshly restored folder. */
  static boolean usesEmbeddedDatabase(HubDataFolder folder) throws IOException {
    Path url = folder.run(DATABASE_FILE);
    return Files.exists(EmbeddedPostgres.cluster(folder))
        && (!Files.exists(url) || Files.readString(url).contains(folder.secret("database")));
  }

  static Path adminKeyFile(HubDataFolder folder) {
    return folder.root().resolve("admin.key");
  }

  Map<String, String> settings(HubComponent service, HubLaunchOptions options) throws IOException {
    var settings = new HashMap<>(options.of(service));
    settings.put("tendril.db.url", databaseUrl);
    settings.put("tendril.amqp.url", brokerUrl);
    settings.putAll(objectStore);
    settings.put("tendril.cache.folder", options.data.path.toAbsolutePath() + "/cache");
    settings.put("tendril.secret", secret);
    settings.put("tendril.verifying-key", signingKeys.verifyingKey());
    if (service == HubComponent.GATEWAY) {
      settings.put("tendril.signing-key", signingKeys.signingKey());
      settings.put("tendril.admin-key", adminKey);
    }
    return settings;
  }

  @Override
  public String toString() {
    return "ServiceUrlsAndKeys";
  }
}
