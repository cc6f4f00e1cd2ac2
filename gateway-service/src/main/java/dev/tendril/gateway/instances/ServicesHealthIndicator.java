package dev.tendril.gateway.instances;

import dev.tendril.model.HubComponent;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/** Reports UP only when each of the seven services has a ready instance that answers calls. */
@Component("services")
final class ServicesHealthIndicator implements ReactiveHealthIndicator {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  private final ServiceInstanceRegistry registry;
  private final HttpClient http;

  /** Cached, since anyone may ask for readiness, and each check calls six services. */
  private final Mono<Health> answering;

  ServicesHealthIndicator(ServiceInstanceRegistry registry, HttpClient http) {
    this.registry = registry;
    this.http = http;
    answering =
        Flux.fromArray(HubComponent.values())
            .filter(service -> service != HubComponent.GATEWAY)
            .flatMap(service -> Mono.just(service).filterWhen(this::hangs))
            .collectList()
            .map(hanging -> upWithout("notAnswering", hanging))
            .cache(Duration.ofMillis(500));
  }

  @Override
  public Mono<Health> health() {
    List<HubComponent> awaited =
        Arrays.stream(HubComponent.values()).filter(service -> !registry.ready(service)).toList();
    return awaited.isEmpty() ? answering : Mono.just(upWithout("notReady", awaited));
  }

  /** Heartbeats have a thread of their own, so they go on while every request's thread is stuck. */
  private Mono<Boolean> hangs(HubComponent service) {
    return Flux.fromIterable(registry.live(service))
        .filter(InstanceHeartbeat::ready)
        // Any status will do, even the refusal of a call without a token.
        .flatMap(instance -> http.head().uri(instance.url() + "/").response().onErrorComplete())
        .take(TIMEOUT)
        .hasElements()
        .map(answered -> !answered);
  }

  private static Health upWithout(String fault, List<HubComponent> services) {
    return (services.isEmpty() ? Health.up() : Health.down()).withDetail(fault, services).build();
  }
}
