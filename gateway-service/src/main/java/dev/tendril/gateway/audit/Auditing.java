package dev.tendril.gateway.audit;

import dev.tendril.gateway.keys.KeyCheck;
import dev.tendril.model.Caller;
import dev.tendril.platform.Outage;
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
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Commits an entry before an audited call goes on, so that no crash leaves an action without one,
 * and completes it before the answer leaves.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 4)
final class Auditing implements WebFilter {
  private static final Logger log = LoggerFactory.getLogger(Auditing.class);
  private static final String KEYS = "/v1/keys/";

  private final AuditLog audit;

  Auditing(AuditLog audit) {
    this.audit = audit;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    return Action.of(exchange.getRequest().getMethod(), exchange.getRequest().getPath())
        .map(action -> audited(action, exchange, chain))
        .orElseGet(() -> chain.filter(exchange));
  }

  private Mono<Void> audited(Action action, ServerWebExchange exchange, WebFilterChain chain) {
    Caller caller = exchange.getAttribute(KeyCheck.CALLER);
    ServerHttpResponse response = exchange.getResponse();
    return Mono.fromCallable(() -> audit.begin(action, caller == null ? null : caller.id()))
        .subscribeOn(Schedulers.boundedElastic())
        .flatMap(
            entry -> {
              response.beforeCommit(
                  () ->
                      Mono.<Void>fromRunnable(() -> complete(entry, response))
                          .subscribeOn(Schedulers.boundedElastic()));
              return chain.filter(exchange);
            });
  }

  private void complete(long entry, ServerHttpResponse response) {
    HttpStatusCode status = Objects.requireNonNullElse(response.getStatusCode(), HttpStatus.OK);
    URI location = response.getHeaders().getLocation();
    String made = location == null ? "" : location.toString();
    try {
      // A refusal changed nothing, and any key could fill the log with those.
      if (status.is4xxClientError()) {
        audit.withdraw(entry);
      } else {
        audit.answered(
            entry, status.value(), made.startsWith(KEYS) ? made.substring(KEYS.length()) : null);
      }
    } catch (RuntimeException e) {
      // The work is done, so its answer must not be lost over this.
      Outage.log(log, "Completing audit entry " + entry, e);
    }
  }
}
