package dev.tendril.e2e.lifelog;

import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.CommandRun;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestSubscription;
import dev.tendril.testkit.HttpAnswer;
import dev.tendril.testkit.LoopbackS3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A hub whose segments (files of readings) are in a real S3 server. */
class ObjectStoreIT {
  private static final String READINGS = "/v1/subjects/Boiler/a/readings";

  @TempDir Path folder;

  @Test
  void aHubOutlastsAnOutageOfItsStoreAndIsRestoredAsTheManualSays() throws Exception {
    Path backup = folder.resolve("hub.zip");
    try (var s3 = new LoopbackS3Server(folder.resolve("s3"))) {
      s3.start();
      try (HubProcess hub = HubProcess.own("on-s3", s3.variables("hub")).start()) {
        ApiClient admin = hub.admin();
        admin.declare("Boiler", "boilers", Map.of("heat", "number"));
        send(admin, "a", 1);
        compact(admin).ok();
        CommandRun run = CommandRun.tendril(Map.of(), "backup", backup, "--data", hub.data());
        assertThat(run.exits(0).out()).contains("does not hold the readings in the object store");

        s3.close();
        deleteCachedFiles(hub);
        goesOnWithoutItsStore(admin);
        s3.start();
        eventually().until(() -> compact(admin).status() == 200);
        assertThat(heats(admin)).containsExactly(1, 99);

        // The segment that the backup names has been merged away by now.
        copy(s3.folder("hub"), s3.folder("restored"));
      }

      HubProcess restored = HubProcess.own("from-s3", s3.variables("restored"));
      CommandRun.tendril(Map.of(), "restore", backup, "--data", restored.data()).exits(0);
      CommandRun onTheSamePrefix =
          CommandRun.tendril(s3.variables("hub"), "up", "--data", restored.data(), "--port", 0);
      assertThat(onTheSamePrefix.exits(1).err()).contains("another prefix");
      try (HubProcess hub = restored.start()) {
        assertThat(heats(hub.admin())).containsExactly(1);
      }
    }
  }

  private static void goesOnWithoutItsStore(ApiClient admin) {
    try (TestSubscription alarm =
        admin.subscribe(Map.of("query", "SELECT id FROM Boiler WHERE heat > 90"))) {
      send(admin, "a", 99);
      assertThat(alarm.next().at("/row/id").asString()).isEqualTo("a");
    }
    assertThat(compact(admin).problem(503)).contains("object store");
    assertThat(admin.query("SELECT id FROM Boiler")).hasSize(1);
    assertThat(admin.get(READINGS).problem(503)).contains("object store");
  }

  private static void send(ApiClient admin, String id, int heat) {
    admin.send("boilers", reading(id, Instant.now(), Map.of("heat", heat)));
  }

  private static HttpAnswer compact(ApiClient admin) {
    return admin.post("/v1/compactions", Map.of());
  }

  private static List<Integer> heats(ApiClient admin) {
    return admin.all(READINGS).stream()
        .map(reading -> reading.requiredAt("/values/heat").asInt())
        .sorted()
        .toList();
  }

  private static void deleteCachedFiles(HubProcess hub) throws IOException {
    try (Stream<Path> files = Files.walk(hub.data().resolve("cache"))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".parquet")).toList()) {
        Files.delete(file);
      }
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
  }
}
