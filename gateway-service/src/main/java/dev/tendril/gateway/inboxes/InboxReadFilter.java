package dev.tendril.gateway.inboxes;

import static dev.tendril.model.HubComponent.NOTIFICATION;

import dev.tendril.gateway.chain.RequestFilter;
import dev.tendril.gateway.routing.ServiceLoadBalancer;
import dev.tendril.gateway.security.CallerResolver;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.events.InboxLinkProtocol;
import dev.tendril.model.events.InboxLinkProtocol.Frame;
import dev.tendril.model.events.InboxLinkProtocol.Head;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import dev.tendril.platform.trust.JwtService;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.netty.channel.ChannelOption;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientResponse;
import reactor.netty.resources.ConnectionProvider;

/**
 * Serves reads of an inbox, which may wait for hours. Forwarded as usual, each would hold a
 * connection to notification-service and 200 kB of buffers. Here the request is forwarded and
 * answered at once, and a response that has to wait comes over a shared {@link InboxLinkClient}.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 6)
final class InboxReadFilter implements RequestFilter {
  private static final Pattern INBOX = Pattern.compile("/v1/subscriptions/[^/]+/notifications");
  private static final List<String> REQUEST_HEADERS = List.of(HttpHeaders.ACCEPT, "Last-Event-ID");
  private static final List<String> RESPONSE_HEADERS =
      List.of(HttpHeaders.CONTENT_TYPE, HttpHeaders.RETRY_AFTER, HttpHeaders.WWW_AUTHENTICATE);

  /** When all clients reconnect together, their requests take turns on this many connections. */
  private static final int CONNECTIONS = 16;

  private final ServiceLoadBalancer notification;
  private final JwtService tokens;
  private final MemoryBudget budget;
  private final HttpClient linking;
  private final HttpClient forwarding;
  private final Map<URI, InboxLinkClient> links = new HashMap<>();

  InboxReadFilter(
      ServiceInstanceRegistry registry,
      CircuitBreakerRegistry breakers,
      HttpClient http,
      JwtService tokens,
      MemoryBudget budget) {
    notification = new ServiceLoadBalancer(NOTIFICATION, registry, breakers);
    this.tokens = tokens;
    this.budget = budget;
    linking =
        http.headersWhen(
            all -> Mono.just(all.set(HttpHeaders.AUTHORIZATION, bearer(JwtService.OF_GATEWAY))));
    ConnectionProvider pool =
        ConnectionProvider.builder("inboxes")
            .maxConnections(CONNECTIONS)
            // The memory budget limits the requests that wait.
            .pendingAcquireMaxCount(-1)
            .maxIdleTime(Duration.ofMinutes(1))
            .build();
    forwarding =
        HttpClient.create(pool)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 2_000)
            .responseTimeout(Duration.ofMinutes(1));
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    ServerHttpRequest request = exchange.getRequest();
    if (!HttpMethod.GET.equals(request.getMethod())
        || !INBOX.matcher(request.getPath().value()).matches()) {
      return chain.filter(exchange);
    }
    return notification.call(
        notification.instances(), true, instance -> readAt(instance, exchange));
  }

  private Mono<Void> readAt(InstanceHeartbeat instance, ServerWebExchange exchange) {
    if (exchange.getResponse().isCommitted()) {
      // Only the client knows which events it has had, so it must reconnect.
      return Mono.error(new OutageException("notification-service broke off the stream."));
    }
    BufferedInboxResponse held =
        new BufferedInboxResponse(budget, exchange.getRequest().getSslInfo() != null);
    InboxLinkClient link = linkTo(instance.url());
    long call = link.add(held);
    return link.connected()
        .then(Mono.defer(() -> forward(exchange, instance.url(), link, call)))
        .then(held.writeTo(exchange.getResponse(), link::onWritten))
        .doFinally(
            signal -> {
              link.remove(call);
              held.close();
            });
  }

  private synchronized InboxLinkClient linkTo(URI instance) {
    links.values().removeIf(InboxLinkClient::isLost);
    return links.computeIfAbsent(instance, url -> new InboxLinkClient(linking, url));
  }

  private Mono<Void> forward(
      ServerWebExchange exchange, URI instance, InboxLinkClient link, long call) {
    ServerHttpRequest request = exchange.getRequest();
    URI asked = request.getURI();
    String query = asked.getRawQuery() == null ? "" : "?" + asked.getRawQuery();
    String bearer = bearer(Objects.requireNonNull(CallerResolver.callerOf(exchange)));
    return forwarding
        .headers(
            headers -> {
              REQUEST_HEADERS.forEach(
                  name -> headers.set(name, request.getHeaders().getOrEmpty(name)));
              headers.set(HttpHeaders.AUTHORIZATION, bearer);
              headers
                  .set(InboxLinkProtocol.LINK_HEADER, link.id())
                  .set(InboxLinkProtocol.CALL_HEADER, call);
            })
        .get()
        .uri(URI.create(instance + asked.getRawPath() + query))
        .responseSingle(
            (response, body) ->
                body.asByteArray()
                    .defaultIfEmpty(new byte[0])
                    .filter(bytes -> response.status().code() != 202)
                    .map(bytes -> new Frame(call, headOf(response), bytes, false, true)))
        .doOnNext(link::deliver)
        .onErrorMap(
            TimeoutException.class,
            queued -> new OutageException("Too many streams and polls are being opened."))
        .then();
  }

  private static Head headOf(HttpClientResponse response) {
    Map<String, String> headers = new HashMap<>();
    RESPONSE_HEADERS.stream()
        .filter(response.responseHeaders()::contains)
        .forEach(name -> headers.put(name, response.responseHeaders().get(name)));
    return new Head(response.status().code(), headers);
  }

  private String bearer(ApiCaller caller) {
    return "Bearer " + tokens.issue(caller, NOTIFICATION);
  }
}
