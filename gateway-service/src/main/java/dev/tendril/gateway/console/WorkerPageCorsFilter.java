package dev.tendril.gateway.console;

import dev.tendril.gateway.chain.RequestFilter;
import java.util.regex.Pattern;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Adds CORS headers so that the site workers' alert page, when loaded from an on-site agent, can
 * fail over to the hub. Any origin is safe: with {@code *} browsers send no stored credentials.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
final class WorkerPageCorsFilter implements RequestFilter {
  private static final Pattern WORKERS_CALLS =
      Pattern.compile("/v1/(me|services|subscriptions(/.*)?|sources/[^/]+/readings)");

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    if (exchange.getRequest().getHeaders().getOrigin() == null
        || !WORKERS_CALLS.matcher(exchange.getRequest().getPath().value()).matches()) {
      return chain.filter(exchange);
    }
    ServerHttpResponse response = exchange.getResponse();
    HttpHeaders headers = response.getHeaders();
    // Set just before the response is sent, since the error handler clears all headers.
    response.beforeCommit(
        () -> Mono.fromRunnable(() -> response.getHeaders().setAccessControlAllowOrigin("*")));
    if (!CorsUtils.isPreFlightRequest(exchange.getRequest())) {
      return chain.filter(exchange);
    }
    headers.set(
        HttpHeaders.ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, last-event-id");
    headers.set(HttpHeaders.ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE");
    headers.setAccessControlMaxAge(7200);
    response.setStatusCode(HttpStatus.NO_CONTENT);
    return response.setComplete();
  }
}
