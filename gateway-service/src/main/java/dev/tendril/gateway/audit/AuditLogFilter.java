package dev.tendril.gateway.audit;

import dev.tendril.gateway.chain.RequestFilter;
import dev.tendril.gateway.security.CallerResolver;
import dev.tendril.model.ApiCaller;
import dev.tendril.platform.OutageException;
import java.net.URI;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Commits an audit entry before the call runs, so that a crash cannot leave an action unlogged.
 * Adds the response status to the entry before the response is sent.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 4)
final class AuditLogFilter implements RequestFilter {
  private static final Logger log = LoggerFactory.getLogger(AuditLogFilter.class);
  private static final String KEYS = "/v1/keys/";

  private final AuditLog audit;

  AuditLogFilter(AuditLog audit) {
    this.audit = audit;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    var action =
        AuditedAction.of(exchange.getRequest().getMethod(), exchange.getRequest().getPath());
    if (action.isEmpty()) {
      return chain.filter(exchange);
    }
    ApiCaller caller = CallerResolver.callerOf(exchange);
    return Mono.fromCallable(() -> audit.begin(action.get(), caller == null ? null : caller.id()))
        .subscribeOn(Schedulers.boundedElastic())
        .doOnNext(entry -> completeBeforeSending(entry, exchange.getResponse()))
        .flatMap(entry -> chain.filter(exchange));
  }

  private void completeBeforeSending(long entry, ServerHttpResponse response) {
    Mono<Void> update = Mono.fromRunnable(() -> complete(entry, response));
    response.beforeCommit(() -> update.subscribeOn(Schedulers.boundedElastic()));
  }

  private void complete(long entry, ServerHttpResponse response) {
    HttpStatusCode status = Objects.requireNonNullElse(response.getStatusCode(), HttpStatus.OK);
    URI location = response.getHeaders().getLocation();
    String made = location == null ? "" : location.toString();
    try {
      // A rejected call changed nothing, and any key could flood the log with such calls.
      if (status.is4xxClientError()) {
        audit.delete(entry);
      } else {
        audit.complete(
            entry, status.value(), made.startsWith(KEYS) ? made.substring(KEYS.length()) : null);
      }
    } catch (RuntimeException e) {
      // The call has already run, so a failed audit update must not fail its response.
      OutageException.log(log, "Completing audit entry " + entry, e);
    }
  }
}
