package dev.tendril.agent.mesh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.agent.OfflineAgent;
import dev.tendril.agent.site.SignedSiteCharter;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.dens.AgentReplica;
import dev.tendril.dens.ReplicaSettings;
import dev.tendril.dens.WallAndMonotonicClocks;
import dev.tendril.dens.merge.MeshRole;
import dev.tendril.dens.state.SubscriptionOptions;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.KeyRole;
import dev.tendril.model.Sha256;
import dev.tendril.model.SiteCharter;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.WatchRequest;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnerSubscriptionLimitTest {
  private static final String SECRET = "tdl_foreman";
  private static final String QUERY = "SELECT id FROM Gas";
  private static final ApiCaller FOREMAN =
      new ApiCaller(
          "key",
          "Foreman",
          KeyRole.PARTNER,
          null,
          "pit",
          List.of(),
          List.of("Gas"),
          List.of(),
          false);

  @TempDir Path folder;

  @Test
  void anAgentTakesAThousandOfOneOwnerAndThenAnswers409() throws Exception {
    try (AgentDatabase store = new AgentDatabase(folder.resolve("data"))) {
      storeCharter(store);
      storeSubscriptions(store, 999);
    }
    try (OfflineAgent agent = new OfflineAgent(folder, "name: gate")) {
      assertThat(subscribe(agent).statusCode()).isEqualTo(202);

      HttpResponse<String> refused = subscribe(agent);
      assertThat(refused.statusCode()).isEqualTo(409);
      assertThat(refused.body()).contains("One owner may hold 1000 subscriptions");
    }
  }

  private static void storeCharter(AgentDatabase store) {
    var gas = new SubjectType("Gas", null, Duration.ofSeconds(30), Map.of(), Map.of());
    var charter =
        new SiteCharter(
            1,
            Map.of(Sha256.hex(SECRET), FOREMAN),
            List.of(),
            List.of(),
            new TypeCatalog(List.of(gas)),
            List.of(),
            Map.of(),
            List.of(),
            null);
    store.writeJsonNote(
        "charter", new SignedSiteCharter(JsonMappers.TEXT.writeValueAsString(charter), ""));
  }

  private static void storeSubscriptions(AgentDatabase store, int count) {
    var settings = new ReplicaSettings(MeshRole.MEDIATOR, 1);
    var disk = new SqliteReplicaStore(store);
    var replica =
        new AgentReplica("gate", settings, disk, WallAndMonotonicClocks.SYSTEM, new SecureRandom());
    var watch = new WatchRequest(QUERY, null, Map.of(), null, FOREMAN, FOREMAN, "salt");
    store.run(
        sql -> {
          for (int i = 0; i < count; i++) {
            replica.subscribe(watch, SubscriptionOptions.DEFAULT);
          }
        });
  }

  private static HttpResponse<String> subscribe(OfflineAgent agent) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(agent.url() + "/v1/subscriptions"))
            .header("Authorization", "Bearer " + SECRET)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString("{\"query\": \"" + QUERY + "\"}"))
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
  }
}
