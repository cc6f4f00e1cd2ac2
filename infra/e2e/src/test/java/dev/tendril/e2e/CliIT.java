package dev.tendril.e2e;

import static dev.tendril.e2e.harness.ApiClient.JSON;
import static dev.tendril.e2e.harness.ApiClient.reading;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.CommandRun;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CliIT {
  private final HubProcess hub = TestHubs.shared();
  private final ApiClient admin = hub.admin();

  @TempDir Path folder;

  @Test
  void importsQueriesAndExports() throws IOException {
    String header = "bus,seen at,y,x,stop\n";
    Path plain =
        Files.writeString(
            folder.resolve("monday.CSV"),
            header + "7,2026-05-04 11:00,60.17,24.94,Töölö\n8,2026-05-04 11:00,95,24.94,Nowhere\n");
    Path zipped = folder.resolve("tuesday.csv.gz");
    try (var out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
      out.write((header + "9,2026-05-05 11:00,60.2,24.9,\033[2JKamppi\n").getBytes(UTF_8));
    }

    CommandRun imported =
        hub.cli(
            "import",
            plain,
            zipped,
            "--source=cli-buses",
            "--type=CliBus",
            "--subject-column=bus",
            "--time-column=seen at",
            "--latColumn=y",
            "--lonColumn=x",
            "--zone=+03:00");
    assertThat(imported.exits(0).out())
        .contains(
            "monday.CSV: 2 received, 1 stored, 0 duplicates, 0 dropped, 1 rejected\n  line 3: ")
        .contains("tuesday.csv.gz: 1 received, 1 stored");

    String dpl = "SELECT id, stop, location FROM CliBus ORDER BY id";
    assertThat(hub.cli("query", dpl, "--data", hub.data()).exits(0).out().lines())
        .containsExactly(
            "id  stop             location",
            "--  ---------------  ------------",
            "7   Töölö            60.17, 24.94",
            "9   \\u001b[2JKamppi  60.2, 24.9",
            "(2 rows)");
    assertThat(JSON.readTree(hub.cli("query", dpl, "--json").exits(0).out()).path("rows"))
        .containsExactlyElementsOf(admin.query(dpl));

    Path result = folder.resolve("result.csv");
    hub.cli("query", dpl, "-o", result).exits(0);
    hub.cli("query", "SELECT stpo FROM CliBus", "-o", result).exits(1);
    assertThat(Files.readAllLines(result))
        .startsWith("id,stop,location_lat,location_lon", "\"7\",Töölö,60.17,24.94");
    admin
        .put(
            "/v1/views/cli-buses",
            Map.of("query", "SELECT id, COUNT(*) AS n FROM CliBus GROUP BY id"))
        .ok();
    assertThat(hub.cli("view", "cli-buses", "--where", "id = '9'").exits(0).out())
        .contains("9   1", "(1 row)");
    admin.delete("/v1/views/cli-buses").ok();

    Path exported = folder.resolve("seven.csv");
    hub.cli("export", "CliBus/7", "-o", exported).exits(0);
    assertThat(Files.readAllLines(exported))
        .hasSize(2)
        .last()
        .asString()
        .contains("2026-05-04T08:00:00Z", "Töölö");
    assertThat(
            hub.cli("export", "CliBus", "--from=2026-05-05T03:00:00+03:00").exits(0).out().lines())
        .singleElement()
        .asString()
        .contains("Kamppi");
  }

  @Test
  void appliesAFileAndWatchesItsService() throws IOException {
    String yaml =
        """
        services:
          cli-hot:
            description: Ovens above a limit
            params: {limit: {type: number, default: 300}}
            query: SELECT id, celsius FROM CliOven WHERE celsius > :limit
        views:
          cli-peaks: {query: "SELECT id, MAX(celsius) AS peak FROM HISTORY(CliOven) GROUP BY id"}
        algorithms:
          cli-ovens: {query: "SELECT (kelvin - 273) AS celsius FROM READING"}
        sources:
          cli-ovens: {type: CliOven}
        types:
          CliOven: {extends: CliAppliance}
          CliAppliance: {properties: {celsius: number}}
        """;
    CommandRun applied = hub.cli("apply", Files.writeString(folder.resolve("ovens.yaml"), yaml));
    assertThat(applied.exits(0).out().lines())
        .hasSize(6)
        .last()
        .asString()
        .contains("services.cli-hot");

    try (CommandRun watch = hub.cli("watch", "cli-hot", "-p", "limit=100", "--count=2")) {
      watch.awaitText("is active");
      watch.awaitText("Verdict ");
      admin.send("cli-ovens", reading("left", Instant.now(), Map.of("kelvin", 473)));
      assertThat(hub.cli("query", "cli-hot", "-p", "limit=150").exits(0).out())
          .contains("left      200");
      watch.awaitText("Verdict warning");
      admin.send("cli-ovens", reading("left", Instant.now(), Map.of("kelvin", 293)));
      assertThat(watch.exits(0).out().lines())
          .satisfiesExactly(
              line -> assertThat(line).contains("enter", "CliOven/left", "celsius=200"),
              line -> assertThat(line).contains("exit left"));
      assertThat(watch.err()).contains("Verdict warning");
    }
    assertThat(admin.all("/v1/subscriptions?service=cli-hot")).isEmpty();
  }

  @Test
  void createsListsAndRevokesKeys() {
    CommandRun created =
        hub.cli("key", "create", "cli-phone", "--role=device", "--subject=CliWalker/ann");
    String key = created.exits(0).out().strip();
    assertThat(admin.withKey(key).get("/v1/me").ok().text()).contains("CliWalker/ann");
    String id = idOf("cli-phone");

    assertThat(hub.cli("key", "list").exits(0).out())
        .contains(id, "CliWalker/ann")
        .doesNotContain(key);
    hub.cli("key", "revoke", id).exits(0);
    admin.withKey(key).get("/v1/me").expect(401);
  }

  @Test
  void aFailureIsOneLineThatNamesTheCause() throws IOException {
    admin.declare("CliKite", "cli-kites", Map.of("height", "number"));
    Path zoneless = Files.writeString(folder.resolve("kites.csv"), "id,time\nk,2026-05-04 11:00\n");

    assertFails(hub.cli("query", "SELECT heigth FROM CliKite"), "line 1, column 8", "height");
    assertFails(hub.cli("import", zoneless, "--source=cli-kites"), "kites.csv", "zone");
    assertFails(hub.cli("import", "absent.csv", "--source=cli-kites"), "absent.csv: no such file");
    assertFails(hub.cli("import", zoneless, "--source=cli-kites", "--type=Bird"), "holds CliKite");
  }

  private String idOf(String name) {
    return admin.all("/v1/keys").stream()
        .filter(key -> key.path("name").asString().equals(name))
        .findFirst()
        .orElseThrow()
        .path("id")
        .asString();
  }

  private static void assertFails(CommandRun run, String... causes) {
    assertThat(run.exits(1).err()).hasLineCount(1).startsWith("tendril: ").contains(causes);
    assertThat(run.out()).isEmpty();
  }
}
