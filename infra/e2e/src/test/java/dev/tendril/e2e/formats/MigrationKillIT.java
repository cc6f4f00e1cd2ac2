package dev.tendril.e2e.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.DebianServers;
import dev.tendril.e2e.harness.HubProcess;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import tools.jackson.databind.JsonNode;

/** Repeats on Debian's servers the kill that {@link FixturesIT} makes on the embedded pair. */
@Tag(DebianServers.SECOND_PASS)
@EnabledIfSystemProperty(named = "e2e.servers", matches = ".+")
class MigrationKillIT {
  private static final String OTHER_SERVICES = "--without=ingest,filter,view,query,notification";

  @Test
  void everyReadingOfTheFirstReleaseComesThroughAKill() throws Exception {
    ReleaseFixture fixture = ReleaseFixture.all().get(0);
    Map<String, String> servers =
        DebianServers.SHARED.orElseThrow().addHub("upgraded" + System.currentTimeMillis());
    String database = servers.get("TENDRIL_DB_URL");
    // The hub's user may not make roles here, so 0.1.0 would have granted nothing.
    String dump = Files.readString(fixture.database()).replaceAll("(?m)^GRANT .*$", "");
    FixturesIT.execute(database, "SET check_function_bodies = off;" + dump);
    HubProcess hub = ReleaseFixture.hub("upgraded", servers, OTHER_SERVICES);

    InterruptedMigration.startAndKill(hub, database);

    try (HubProcess started = hub.start()) {
      JsonNode answers = ApiClient.JSON.readTree(fixture.facts()).path("answers");
      assertThat(answers.propertyNames())
          .filteredOn(path -> path.startsWith("/v1/subjects/"))
          .isNotEmpty()
          .allSatisfy(
              path ->
                  FixturesIT.assertHolds(
                      path, answers.path(path), started.admin().get(path).ok().json()));
      assertThat(
              started.admin().all("/v1/storage").stream()
                  .mapToInt(type -> type.path("readings").asInt())
                  .sum())
          .isEqualTo(10);
    }
  }
}
