package dev.tendril.gateway.routing;

import dev.tendril.api.ApiException;
import java.util.regex.Pattern;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Recognizes read-only requests, which can safely be retried on another service instance. */
final class RequestRetryPolicy {
  private static final Pattern QUERY =
      Pattern.compile("/v1/(queries(/explain)?|hierarchies/[^/]+/queries)");
  private static final int LARGEST_BODY = 1 << 20;

  private RequestRetryPolicy() {}

  static boolean isRetryable(ServerHttpRequest request) {
    return HttpMethod.GET.equals(request.getMethod()) || isQuery(request);
  }

  /** Buffers the body of a POST query in memory, so that a retry can send it again. */
  static Mono<ServerWebExchange> buffered(ServerWebExchange exchange) {
    if (!isQuery(exchange.getRequest())) {
      return Mono.just(exchange);
    }
    return DataBufferUtils.join(exchange.getRequest().getBody(), LARGEST_BODY)
        .onErrorMap(
            DataBufferLimitException.class,
            tooLarge -> new ApiException(400, "The body is past the limit of 1 MB."))
        .map(RequestRetryPolicy::bytes)
        .defaultIfEmpty(new byte[0])
        .map(body -> withBody(exchange, body));
  }

  private static boolean isQuery(ServerHttpRequest request) {
    return HttpMethod.POST.equals(request.getMethod())
        && QUERY.matcher(request.getPath().value()).matches();
  }

  static byte[] bytes(DataBuffer buffer) {
    byte[] bytes = new byte[buffer.readableByteCount()];
    DataBufferUtils.release(buffer.read(bytes));
    return bytes;
  }

  /** Returns an exchange that replays a body which has already been read. */
  static ServerWebExchange withBody(ServerWebExchange exchange, byte[] body) {
    var request =
        new ServerHttpRequestDecorator(exchange.getRequest()) {
          @Override
          public Flux<DataBuffer> getBody() {
            return Mono.just(body).map(exchange.getResponse().bufferFactory()::wrap).flux();
          }
        };
    return exchange.mutate().request(request).build();
  }
}
