package dev.tendril.gateway.chain;

import java.util.List;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Runs all {@link RequestFilter}s as one {@link WebFilter}. Spring wraps each of the latter in two
 * operators, which cost more than most of the filters do.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class RequestFilterChain implements WebFilter {
  private final List<RequestFilter> filters;

  RequestFilterChain(List<RequestFilter> filters) {
    this.filters = filters;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain last) {
    return runFrom(0, exchange, last);
  }

  private Mono<Void> runFrom(int index, ServerWebExchange exchange, WebFilterChain last) {
    return index == filters.size()
        ? last.filter(exchange)
        : filters.get(index).filter(exchange, passed -> runFrom(index + 1, passed, last));
  }
}
