package dev.tendril.gateway.routing;

import dev.tendril.api.ApiException;
import dev.tendril.gateway.chain.RequestFilter;
import dev.tendril.gateway.security.CallerResolver;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.UploadBatchRequest;
import dev.tendril.model.events.UploadBatchRequest.Answer;
import dev.tendril.model.events.UploadBatchRequest.Call;
import dev.tendril.model.events.UploadBatchRequest.Refusal;
import dev.tendril.model.events.UploadRoute;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Hands small uploads, on any route, to the {@link UploadBatcher}, after the key and limits are
 * checked. Other uploads are streamed one by one. Clients get the same response either way.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 5)
final class UploadBatchingFilter implements RequestFilter {
  private static final Pattern UPLOAD =
      Pattern.compile("/v1/sources/(\\w[\\w.-]*)/(readings|owntracks|osmand|overland)");

  /** A batch is decoded upload by upload, so a larger one would keep the others waiting. */
  private static final int LARGEST_BODY = 256 << 10;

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
    Matcher path = UPLOAD.matcher(request.getPath().value());
    if (caller == null || !path.matches() || !caller.mayWrite(path.group(1))) {
      return chain.filter(exchange);
    }
    String source = path.group(1);
    UploadRoute route = UploadRoute.valueOf(path.group(2).toUpperCase(Locale.ROOT));
    long length = Math.max(0, request.getHeaders().getContentLength());
    if (!isBatchable(route, request)
        || length > LARGEST_BODY
        || !bufferBudget.tryAcquire((int) length)) {
      return chain.filter(exchange);
    }
    if (length == 0) {
      return submit(exchange, source, route, caller, new byte[0]);
    }
    return DataBufferUtils.join(request.getBody(), LARGEST_BODY)
        .map(RequestRetryPolicy::bytes)
        .flatMap(
            body ->
                unzipsLarge(body)
                    ? chain.filter(RequestRetryPolicy.withBody(exchange, body))
                    : submit(exchange, source, route, caller, body))
        .doFinally(signal -> bufferBudget.release((int) length));
  }

  private static boolean isBatchable(UploadRoute route, ServerHttpRequest request) {
    HttpMethod method = request.getMethod();
    String query = request.getURI().getRawQuery();
    return (HttpMethod.POST.equals(method)
            || (HttpMethod.GET.equals(method) && route == UploadRoute.OSMAND))
        && !request.getHeaders().containsHeader(HttpHeaders.TRANSFER_ENCODING)
        // query-service checks this option first, and the whole batch would wait for that.
        && (query == null || !query.contains("execute="));
  }

  /** The length that a gzip file states may be false, or that of only its last member. */
  static boolean unzipsLarge(byte[] body) {
    if (body.length < 2 || body[0] != 0x1f || body[1] != (byte) 0x8b) {
      return false;
    }
    try (InputStream unzipped = new GZIPInputStream(new ByteArrayInputStream(body))) {
      return unzipped.skip(LARGEST_BODY + 1) > LARGEST_BODY;
    } catch (IOException damaged) {
      return false; // ingest-service will stop at the same place, and say why.
    }
  }

  private Mono<Void> submit(
      ServerWebExchange exchange, String source, UploadRoute route, ApiCaller caller, byte[] body) {
    ServerHttpRequest request = exchange.getRequest();
    Map<String, String> headers = new HashMap<>();
    for (String name : UploadBatchRequest.HEADERS) {
      String value = request.getHeaders().getFirst(name);
      if (value != null) {
        headers.put(name, value);
      }
    }
    Call call = new Call(caller, route, request.getURI().getRawQuery(), headers, body);
    return Mono.fromFuture(() -> batcher.submit(source, call))
        .flatMap(answer -> respond(exchange.getResponse(), route, answer));
  }

  private static Mono<Void> respond(ServerHttpResponse response, UploadRoute route, Answer answer) {
    Refusal refusal = answer.refusal();
    if (refusal != null) {
      ApiException problem = new ApiException(refusal.status(), refusal.detail());
      refusal.fields().forEach(problem::with);
      return Mono.error(problem);
    }
    String reception = Objects.requireNonNull(answer.receptionId());
    response.setRawStatusCode(route.status());
    response.getHeaders().set(HttpHeaders.LOCATION, "/v1/receptions/" + reception);
    Object receipt = route.receipt(reception);
    if (receipt == null) {
      return Mono.empty();
    }
    response.getHeaders().set(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON_VALUE);
    byte[] json = JsonMappers.TEXT.writeValueAsBytes(receipt);
    return response.writeWith(Mono.just(response.bufferFactory().wrap(json)));
  }
}
