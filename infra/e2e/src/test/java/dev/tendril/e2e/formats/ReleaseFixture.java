package dev.tendril.e2e.formats;

import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.ProjectFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What one release has stored. {@link FixtureMaker} writes it, and {@link FixturesIT} opens it. */
record ReleaseFixture(Path folder) {
  private static final Path ALL = ProjectFiles.file("infra/e2e/src/test/fixtures");

  static ReleaseFixture ofThisRelease() {
    return new ReleaseFixture(ALL.resolve(System.getProperty("e2e.version")));
  }

  static List<ReleaseFixture> all() throws IOException {
    try (Stream<Path> folders = Files.list(ALL)) {
      return folders.sorted().map(ReleaseFixture::new).toList();
    }
  }

  /** A hub on this database, not yet started, with the made-up secrets of every fixture. */
  static HubProcess hub(String databaseUrl) throws IOException {
    return hub("fixture", Map.of("TENDRIL_DB_URL", databaseUrl));
  }

  static HubProcess hub(String name, Map<String, String> servers, String... options)
      throws IOException {
    Map<String, String> environment = new HashMap<>(servers);
    environment.put("TENDRIL_RECEPTIONS_KEPT", "10000 days");
    environment.put("TENDRIL_MIGRATION_ROWS_IN_STEP", "3");
    HubProcess hub = HubProcess.own(name, environment, options);
    Path secrets = Files.createDirectories(hub.data().resolve("secrets"));
    Files.writeString(secrets.resolve("tokens"), "the-secret-of-a-fixture-and-of-no-real-hub");
    Files.writeString(
        hub.data().resolve("admin.key"), "the-admin-key-of-a-fixture-and-of-no-real-hub");
    return hub;
  }

  /** Every service's schema, and that of the embedded broker with its queued messages. */
  Path database() {
    return folder.resolve("hub.sql");
  }

  Path agentFile() {
    return folder.resolve("agent.db");
  }

  /** The keys and ids that the maker was given, and the answers that must still hold. */
  Path facts() {
    return folder.resolve("facts.json");
  }

  @Override
  public String toString() {
    return folder.getFileName().toString();
  }
}
