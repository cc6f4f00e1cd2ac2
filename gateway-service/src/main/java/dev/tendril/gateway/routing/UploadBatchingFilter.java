package dev.tendril.gateway.routing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tendril.api.ApiException;
import dev.tendril.gateway.security.CallerResolver;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.events.UploadBatchRequest.Answer;
import dev.tendril.model.events.UploadBatchRequest.Call;
import dev.tendril.model.events.UploadBatchRequest.Refusal;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Hands small uploads to the {@link UploadBatcher}, after the key and limits are checked. Other
 * uploads are streamed one by one. Clients get the same response either way.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 5)
final class UploadBatchingFilter implements WebFilter {
  private static final Pattern UPLOAD = Pattern.compile("/v1/sources/(\\w[\\w.-]*)/readings");
  private static final int LARGEST_BODY = 64 << 10;

  /** Bytes left for buffering request bodies. When they run out, uploads are streamed. */
  private final Semaphore bufferBudget = new Semaphore(16 << 20);

  private final UploadBatcher batcher;

  UploadBatchingFilter(UploadBatcher batcher) {
    this.batcher = batcher;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    ServerHttpRequest request = exchange.getRequest();
    ApiCaller caller = CallerResolver.callerOf(exchange);
    String source = plainUploadTo(request);
    long length = request.getHeaders().getContentLength();
    if (source == null
        || caller == null
        || !caller.mayWrite(source)
        || length < 1
        || length > LARGEST_BODY
        || !bufferBudget.tryAcquire((int) length)) {
      return chain.filter(exchange);
    }
    String contentType = request.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE);
    return DataBufferUtils.join(request.getBody(), LARGEST_BODY)
        .map(RequestRetryPolicy::bytes)
        .flatMap(
            body ->
                isZipped(body)
                    ? chain.filter(RequestRetryPolicy.withBody(exchange, body))
                    : Mono.fromFuture(batcher.submit(source, new Call(caller, contentType, body)))
                        .flatMap(answer -> respond(exchange.getResponse(), answer)))
        .doFinally(signal -> bufferBudget.release((int) length));
  }

  /** The source that the call uploads to; null for other calls, compression or URL options. */
  private static @Nullable String plainUploadTo(ServerHttpRequest request) {
    if (!HttpMethod.POST.equals(request.getMethod())
        || request.getURI().getRawQuery() != null
        || request.getHeaders().containsHeader(HttpHeaders.CONTENT_ENCODING)) {
      return null;
    }
    Matcher upload = UPLOAD.matcher(request.getPath().value());
    return upload.matches() ? upload.group(1) : null;
  }

  private static boolean isZipped(byte[] body) {
    return body.length > 1 && body[0] == 0x1f && body[1] == (byte) 0x8b;
  }

  private static Mono<Void> respond(ServerHttpResponse response, Answer answer) {
    Refusal refusal = answer.refusal();
    if (refusal != null) {
      ApiException problem = new ApiException(refusal.status(), refusal.detail());
      refusal.fields().forEach(problem::with);
      return Mono.error(problem);
    }
    byte[] receipt = ("{\"receptionId\":\"" + answer.receptionId() + "\"}").getBytes(US_ASCII);
    response.setStatusCode(HttpStatus.ACCEPTED);
    response.getHeaders().set(HttpHeaders.LOCATION, "/v1/receptions/" + answer.receptionId());
    response.getHeaders().set(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON_VALUE);
    return response.writeWith(Mono.just(response.bufferFactory().wrap(receipt)));
  }
}
