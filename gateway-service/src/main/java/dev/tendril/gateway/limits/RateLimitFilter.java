package dev.tendril.gateway.limits;

import dev.tendril.api.ApiException;
import dev.tendril.gateway.chain.CachedFutures;
import dev.tendril.gateway.chain.RequestFilter;
import dev.tendril.gateway.keys.UrlKeyExtractor;
import dev.tendril.gateway.security.CallerResolver;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Enforces each API key's limits on call rate, open calls and body size, before forwarding. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 3)
final class RateLimitFilter implements RequestFilter {
  private final KeyLimitsRepository keyLimits;
  private final KeyUsageTracker usage = new KeyUsageTracker();
  private final Counter tooOften;
  private final Counter tooMany;
  private final Counter tooLarge;

  RateLimitFilter(KeyLimitsRepository keyLimits, MeterRegistry meters) {
    this.keyLimits = keyLimits;
    tooOften = refusals(meters, "callsPerMinute");
    tooMany = refusals(meters, "openCalls");
    tooLarge = refusals(meters, "bodyMegabytes");
    Gauge.builder("tendril.gateway.open.calls", usage::allOpen).register(meters);
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    ApiCaller caller = CallerResolver.callerOf(exchange);
    if (caller == null || caller.role() == KeyRole.SERVICE) {
      return chain.filter(exchange);
    }
    return CachedFutures.toMono(keyLimits.of(caller))
        .flatMap(limits -> admit(exchange, chain, caller.id(), limits));
  }

  private Mono<Void> admit(
      ServerWebExchange exchange, WebFilterChain chain, String key, ApiKeyLimits limits) {
    long wait = usage.charge(key, limits.callsPerMinute(), System.nanoTime());
    if (wait > 0) {
      tooOften.increment();
      throw busy(exchange, "make %d calls a minute".formatted(limits.callsPerMinute()))
          .with("retryAfter", TimeUnit.NANOSECONDS.toSeconds(wait) + 1);
    }
    HttpHeaders headers = exchange.getRequest().getHeaders();
    if (headers.getContentLength() > limits.bodyBytes()) {
      throw oversized(limits);
    }
    boolean chunked = headers.containsHeader(HttpHeaders.TRANSFER_ENCODING);
    ServerWebExchange call = chunked ? withBodyLimit(exchange, limits) : exchange;
    return Mono.using(
        () -> usage.open(key),
        open -> {
          if (open > limits.openCalls()) {
            tooMany.increment();
            throw busy(exchange, "have %d calls open at once".formatted(limits.openCalls()));
          }
          return chain.filter(call);
        },
        open -> usage.close(key));
  }

  /** Counts the bytes of a chunked body, which has no Content-Length, and fails past the limit. */
  private ServerWebExchange withBodyLimit(ServerWebExchange exchange, ApiKeyLimits limits) {
    AtomicLong bytes = new AtomicLong();
    var request =
        new ServerHttpRequestDecorator(exchange.getRequest()) {
          @Override
          public Flux<DataBuffer> getBody() {
            return super.getBody()
                .handle(
                    (piece, sink) -> {
                      if (bytes.addAndGet(piece.readableByteCount()) > limits.bodyBytes()) {
                        DataBufferUtils.release(piece);
                        sink.error(oversized(limits));
                      } else {
                        sink.next(piece);
                      }
                    });
          }
        };
    return exchange.mutate().request(request).build();
  }

  private ApiException oversized(ApiKeyLimits limits) {
    tooLarge.increment();
    return new ApiException(
        413,
        "This key may send %d MB in one call. Send the body in parts, or have an admin raise the key's limits."
            .formatted(limits.bodyMegabytes()));
  }

  /** Tracking apps get 503, not 429: on any 4xx they drop the position or stop uploading. */
  private static ApiException busy(ServerWebExchange exchange, String allowance) {
    return new ApiException(
        UrlKeyExtractor.isTrackingAppRoute(exchange.getRequest().getPath().value()) ? 503 : 429,
        "This key may %s. Try again shortly, or have an admin raise the key's limits."
            .formatted(allowance));
  }

  private static Counter refusals(MeterRegistry meters, String limit) {
    return meters.counter("tendril.gateway.limited", "limit", limit);
  }
}
