package dev.tendril.gateway.routing;

import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR;

import dev.tendril.api.ApiException;
import dev.tendril.gateway.security.CallerResolver;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import dev.tendril.platform.trust.JwtService;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.net.URI;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.filter.RouteToRequestUrlFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Replaces the API key with a JWT, and forwards the call to an instance of its service. */
@Component
final class ServiceForwardingFilter implements GlobalFilter, Ordered {
  private static final Pattern ACTUATOR = Pattern.compile("^/actuator/[^/]+");

  /** The heap that a forwarded call holds, most of it in the service's buffers for headers. */
  private static final long CALL_BYTES = 210_000;

  private final Map<String, ServiceLoadBalancer> byRouteId = new HashMap<>();
  private final JwtService tokens;
  private final MemoryBudget budget;

  ServiceForwardingFilter(
      ServiceInstanceRegistry registry,
      CircuitBreakerRegistry breakers,
      JwtService tokens,
      MemoryBudget budget) {
    for (HubComponent service : EnumSet.complementOf(EnumSet.of(HubComponent.GATEWAY))) {
      byRouteId.put(service.toString(), new ServiceLoadBalancer(service, registry, breakers));
    }
    this.tokens = tokens;
    this.budget = budget;
  }

  /** Removes the service's name from an Actuator path. Other paths are unchanged. */
  static String servicePath(String path) {
    return ACTUATOR.matcher(path).replaceFirst("/actuator");
  }

  @Override
  public int getOrder() {
    return RouteToRequestUrlFilter.ROUTE_TO_URL_FILTER_ORDER + 1;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
    String query = exchange.getRequest().getURI().getRawQuery();
    // Calls that wait for a result pile up, unlike the others, so they count against the budget.
    return query != null && query.contains("wait=")
        ? Mono.using(
            () -> budget.reserve(MemoryBudget.Use.QUERIES, CALL_BYTES),
            memory -> forward(exchange, chain))
        : forward(exchange, chain);
  }

  private Mono<Void> forward(ServerWebExchange exchange, GatewayFilterChain chain) {
    Route route = exchange.getRequiredAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR);
    ServiceLoadBalancer service = Objects.requireNonNull(byRouteId.get(route.getId()));
    ApiCaller caller = Objects.requireNonNull(CallerResolver.callerOf(exchange));
    String token = tokens.issue(caller, service.component());
    var request = exchange.getRequest().mutate().headers(all -> all.setBearerAuth(token)).build();
    boolean retryable = RequestRetryPolicy.isRetryable(request);
    return RequestRetryPolicy.buffered(exchange.mutate().request(request).build())
        .flatMap(
            call ->
                service.call(
                    candidates(service, request),
                    retryable,
                    instance -> send(call, chain, instance)));
  }

  /** An Actuator call can pick one instance with the query parameter {@code instance}. */
  private static List<InstanceHeartbeat> candidates(
      ServiceLoadBalancer service, ServerHttpRequest request) {
    boolean actuator = request.getPath().value().startsWith("/actuator/");
    String named = actuator ? request.getQueryParams().getFirst("instance") : null;
    if (named == null) {
      return service.instances();
    }
    var chosen = service.instances().stream().filter(each -> each.id().equals(named)).findFirst();
    return List.of(chosen.orElseThrow(() -> ApiException.missing("instance", named)));
  }

  private static Mono<Void> send(
      ServerWebExchange exchange, GatewayFilterChain chain, InstanceHeartbeat instance) {
    // Clear the routing state that a failed attempt on another instance left behind.
    ServerWebExchangeUtils.reset(exchange);
    URI asked = exchange.getRequest().getURI();
    String query = asked.getRawQuery() == null ? "" : "?" + asked.getRawQuery();
    URI url = URI.create(instance.url() + servicePath(asked.getRawPath()) + query);
    exchange.getAttributes().put(GATEWAY_REQUEST_URL_ATTR, url);
    return chain.filter(exchange);
  }
}
