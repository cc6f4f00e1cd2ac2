package dev.tendril.query.tasks;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.ReadingSource.ArchiveMode;
import dev.tendril.platform.clients.GatewayServiceClient;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SiteSourceGrantCacheTest {
  private static final List<ReadingSource> SOURCES =
      List.of(new ReadingSource("cranes", "Crane", null, 1, null, 0, ArchiveMode.MATCHES));

  @Test
  void aSlowGatewayDelaysNoAgentAndItsLateAnswerCounts() {
    var calls = new AtomicInteger();
    var late = new CompletableFuture<List<ApiCaller>>();
    var gateway =
        (GatewayServiceClient)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {GatewayServiceClient.class},
                (proxy, method, args) ->
                    calls.incrementAndGet() == 1
                        ? List.of(key(KeyRole.DEVICE, "cranes"))
                        : late.get(20, TimeUnit.SECONDS));
    var cache = new SiteSourceGrantCache(gateway);
    ApiCaller agent = key(KeyRole.AGENT);

    eventually().until(() -> cache.of(agent, SOURCES).equals(Set.of("cranes")) && calls.get() == 2);
    assertThat(cache.of(agent, SOURCES)).containsExactly("cranes");

    late.complete(List.of());
    eventually().until(() -> cache.of(agent, SOURCES).isEmpty());
  }

  private static ApiCaller key(KeyRole role, String... sources) {
    return new ApiCaller(
        "k", "k", role, null, "yard", List.of(sources), List.of(), List.of(), false);
  }
}
