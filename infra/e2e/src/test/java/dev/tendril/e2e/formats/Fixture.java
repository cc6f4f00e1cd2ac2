package dev.tendril.e2e.formats;

import dev.tendril.e2e.harness.Checkout;
import dev.tendril.e2e.harness.Hub;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What one release has stored. {@link FixtureMaker} writes it, and {@link FixturesIT} opens it. */
record Fixture(Path folder) {
  private static final Path ALL = Checkout.file("infra/e2e/src/test/fixtures");

  static Fixture ofThisRelease() {
    return new Fixture(ALL.resolve(System.getProperty("e2e.version")));
  }

  static List<Fixture> all() throws IOException {
    try (Stream<Path> folders = Files.list(ALL)) {
      return folders.sorted().map(Fixture::new).toList();
    }
  }

  /** A hub on this database, not yet started, with the made-up secrets of every fixture. */
  static Hub hub(String databaseUrl) throws IOException {
    Hub hub =
        Hub.own(
            "fixture",
            Map.of("TENDRIL_DB_URL", databaseUrl, "TENDRIL_RECEPTIONS_KEPT", "10000 days"));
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
