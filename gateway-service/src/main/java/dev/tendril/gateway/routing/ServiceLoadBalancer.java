package dev.tendril.gateway.routing;

import dev.tendril.model.HubComponent;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.reactor.circuitbreaker.operator.CircuitBreakerOperator;
import io.netty.handler.timeout.ReadTimeoutException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Sends a call to one service through its circuit breaker, trying its instances in order. */
public final class ServiceLoadBalancer {
  /** No instance accepted the connection, or the response timed out. */
  static final class NoAnswerException extends RuntimeException {
    NoAnswerException() {
      super(null, null, false, false);
    }
  }

  private final HubComponent service;
  private final ServiceInstanceRegistry registry;
  private final CircuitBreaker breaker;

  public ServiceLoadBalancer(
      HubComponent service, ServiceInstanceRegistry registry, CircuitBreakerRegistry breakers) {
    this.service = service;
    this.registry = registry;
    breaker = breakers.circuitBreaker(service.toString());
    // Close the breaker as soon as a restarted service is ready, without waiting for a trial call.
    registry.onChange(
        () -> {
          if (breaker.getState() != CircuitBreaker.State.CLOSED && registry.ready(service)) {
            breaker.reset();
          }
        });
  }

  HubComponent component() {
    return service;
  }

  /** Returns the service's instances in the order to try them. */
  public List<InstanceHeartbeat> instances() {
    return registry.candidates(service);
  }

  /** Makes the call. If {@code repeatable}, a failure midway is retried on the next instance. */
  public <T> Mono<T> call(
      List<InstanceHeartbeat> instances,
      boolean repeatable,
      Function<InstanceHeartbeat, Mono<T>> attempt) {
    return Mono.defer(() -> tryInOrder(instances.iterator(), repeatable, attempt))
        .transformDeferred(CircuitBreakerOperator.of(breaker))
        .onErrorMap(
            e -> e instanceof NoAnswerException || e instanceof CallNotPermittedException,
            e -> new OutageException(service + "-service is not answering."));
  }

  private <T> Mono<T> tryInOrder(
      Iterator<InstanceHeartbeat> instances,
      boolean repeatable,
      Function<InstanceHeartbeat, Mono<T>> attempt) {
    if (!instances.hasNext()) {
      return Mono.error(new NoAnswerException());
    }
    InstanceHeartbeat instance = instances.next();
    boolean again = repeatable && instances.hasNext();
    Mono<T> call = attempt.apply(instance);
    return (again ? Mono.firstWithSignal(call, this.<T>failWhenSilent(instance)) : call)
        .onErrorResume(
            failure -> {
              boolean unreached =
                  failure instanceof ConnectException || failure instanceof NoRouteToHostException;
              if (unreached || (again && failure instanceof IOException)) {
                return tryInOrder(instances, repeatable, attempt);
              }
              if (failure instanceof IOException) {
                return Mono.error(new OutageException(service + "-service broke off the call."));
              }
              return Mono.error(
                  failure instanceof ReadTimeoutException ? new NoAnswerException() : failure);
            });
  }

  /** Fails once this instance's heartbeat stops while others go on: it may be frozen. */
  private <T> Mono<T> failWhenSilent(InstanceHeartbeat instance) {
    return Flux.interval(Duration.ofSeconds(1))
        .map(second -> registry.live(service))
        .filter(live -> !live.isEmpty())
        .filter(live -> live.stream().noneMatch(other -> other.id().equals(instance.id())))
        .next()
        .then(Mono.error(() -> new IOException("The instance has fallen silent.")));
  }
}
