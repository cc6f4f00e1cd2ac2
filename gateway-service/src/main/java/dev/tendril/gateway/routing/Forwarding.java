package dev.tendril.gateway.routing;

import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR;

import dev.tendril.api.Problem;
import dev.tendril.gateway.keys.KeyCheck;
import dev.tendril.model.Caller;
import dev.tendril.model.Component;
import dev.tendril.model.Invalid;
import dev.tendril.platform.Outage;
import dev.tendril.platform.peers.Directory;
import dev.tendril.platform.peers.Presence;
import dev.tendril.platform.trust.Tokens;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.reactor.circuitbreaker.operator.CircuitBreakerOperator;
import io.netty.handler.timeout.ReadTimeoutException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.URI;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.RouteToRequestUrlFilter;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Swaps the key for a token, and sends the call to the first instance of a service that takes it.
 */
final class Forwarding implements GatewayFilter, Ordered {
  /** No instance of the service took the call, or the one that did fell silent. */
  static final class Unanswered extends RuntimeException {
    Unanswered() {
      super(null, null, false, false);
    }
  }

  private static final Pattern ACTUATOR = Pattern.compile("^/actuator/[^/]+");

  private final Component service;
  private final Directory directory;
  private final Tokens tokens;
  private final CircuitBreaker breaker;

  Forwarding(Component service, Directory directory, Tokens tokens, CircuitBreaker breaker) {
    this.service = service;
    this.directory = directory;
    this.tokens = tokens;
    this.breaker = breaker;
    // A restarted service is ready when it says so, not when the breaker next tries it.
    directory.onChange(
        () -> {
          if (breaker.getState() != CircuitBreaker.State.CLOSED && directory.ready(service)) {
            breaker.reset();
          }
        });
  }

  /** The path on the service's own port. */
  static String inner(String path) {
    if (path.contains("%00")) {
      throw new Invalid("The path holds a NUL character.");
    }
    // Spring would cut a name at a semicolon, and so act on another subject than the one meant.
    return ACTUATOR.matcher(path).replaceFirst("/actuator").replace(";", "%3B");
  }

  @Override
  public int getOrder() {
    return RouteToRequestUrlFilter.ROUTE_TO_URL_FILTER_ORDER + 1;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
    Caller caller = exchange.getRequiredAttribute(KeyCheck.CALLER);
    ServerWebExchange signed =
        exchange
            .mutate()
            .request(
                request -> request.headers(headers -> headers.setBearerAuth(tokens.issue(caller))))
            .build();
    return Repeatable.buffered(signed)
        .flatMap(
            call ->
                Mono.defer(() -> send(call, chain, candidates(call).iterator()))
                    .transformDeferred(CircuitBreakerOperator.of(breaker)))
        .onErrorMap(
            failure ->
                failure instanceof Unanswered || failure instanceof CallNotPermittedException,
            failure -> new Outage("%s-service is not answering.".formatted(service)));
  }

  /** A call to Actuator may name the one instance that it is for. */
  private List<Presence> candidates(ServerWebExchange exchange) {
    List<Presence> all = directory.candidates(service);
    ServerHttpRequest request = exchange.getRequest();
    String named =
        request.getPath().value().startsWith("/actuator/")
            ? request.getQueryParams().getFirst("instance")
            : null;
    if (named == null) {
      return all;
    }
    return List.of(
        all.stream()
            .filter(instance -> instance.id().equals(named))
            .findFirst()
            .orElseThrow(() -> Problem.missing("instance", named)));
  }

  private Mono<Void> send(
      ServerWebExchange exchange, GatewayFilterChain chain, Iterator<Presence> instances) {
    if (!instances.hasNext()) {
      return Mono.error(new Unanswered());
    }
    Presence instance = instances.next();
    boolean repeatable = instances.hasNext() && Repeatable.is(exchange.getRequest());
    URI asked = exchange.getRequest().getURI();
    String query = asked.getRawQuery() == null ? "" : "?" + asked.getRawQuery();
    exchange
        .getAttributes()
        .put(
            GATEWAY_REQUEST_URL_ATTR,
            URI.create(instance.url() + inner(asked.getRawPath()) + query));
    Mono<Void> call = chain.filter(exchange);
    return (repeatable ? Mono.firstWithSignal(call, fallsSilent(instance)) : call)
        .onErrorResume(
            failure -> {
              boolean unreached =
                  failure instanceof ConnectException || failure instanceof NoRouteToHostException;

              if (unreached || (repeatable && failure instanceof IOException)) {
                ServerWebExchangeUtils.reset(exchange);
                return send(exchange, chain, instances);
              }
              if (failure instanceof IOException) {
                return Mono.error(new Outage("%s-service broke off the call.".formatted(service)));
              }
              return Mono.error(
                  failure instanceof ReadTimeoutException ? new Unanswered() : failure);
            });
  }

  /** Fails once others are heard and this one is not: a frozen instance closes no connection. */
  private Mono<Void> fallsSilent(Presence instance) {
    return Flux.interval(Duration.ofSeconds(1))
        .map(second -> directory.live(service))
        .filter(
            live ->
                !live.isEmpty()
                    && live.stream().noneMatch(other -> other.id().equals(instance.id())))
        .next()
        .then(Mono.error(() -> new IOException("The instance has fallen silent.")));
  }
}
