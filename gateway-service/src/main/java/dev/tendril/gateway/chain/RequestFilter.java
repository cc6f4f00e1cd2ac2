package dev.tendril.gateway.chain;

import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** A step that every request passes, in the sequence of its bean's {@code @Order}. */
@FunctionalInterface
public interface RequestFilter {
  /** Unlike a {@code WebFilter}'s chain, this one starts the next step at once, and may throw. */
  Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain);
}
