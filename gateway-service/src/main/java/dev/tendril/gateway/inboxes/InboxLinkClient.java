package dev.tendril.gateway.inboxes;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.InboxLinkProtocol;
import dev.tendril.model.events.InboxLinkProtocol.Frame;
import dev.tendril.model.events.InboxLinkProtocol.Signals;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.codec.StringDecoder;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.ByteBufFlux;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientResponse;

/**
 * The one connection on which an instance of notification-service sends the responses to all of
 * this gateway's streams and long polls. {@link InboxLinkProtocol} describes the protocol.
 */
final class InboxLinkClient {
  /** Four missed keep-alive frames. */
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(20);

  private final String id = UUID.randomUUID().toString();
  private final HttpClient http;
  private final String url;
  private final Map<Long, BufferedInboxResponse> responses = new ConcurrentHashMap<>();
  private final AtomicLong lastCall = new AtomicLong();
  private final CompletableFuture<@Nullable Void> connected = new CompletableFuture<>();
  private final Disposable.Swap reading = Disposables.swap();
  private volatile @Nullable IOException lost;

  /** The signals for the next post; null while no post is under way. Guarded by {@code this}. */
  private @Nullable Signals unsent;

  /** {@code http} must add the gateway's token to each request. */
  InboxLinkClient(HttpClient http, URI instance) {
    this.http = http.responseTimeout(LONGEST_SILENCE);
    url = instance + InboxLinkProtocol.PATH + id;
    reading.update(
        this.http
            .get()
            .uri(url)
            .response(InboxLinkClient::frames)
            .concatWith(Mono.error(() -> new IOException("The instance has ended the link.")))
            .subscribe(this::onFrame, this::onLost));
  }

  String id() {
    return id;
  }

  boolean isLost() {
    return lost != null;
  }

  /** Completes once the instance knows the link, and fails if it cannot be reached. */
  Mono<Void> connected() {
    return Mono.fromFuture(connected, true);
  }

  /** Routes a new call's frames to the response, and returns the call's number. */
  long add(BufferedInboxResponse response) {
    long call = lastCall.incrementAndGet();
    responses.put(call, response);
    IOException failure = lost;
    if (failure != null) {
      response.fail(failure);
    }
    return call;
  }

  /** Takes a call's frame, whether from the link or made from a direct answer. */
  void deliver(Frame frame) {
    BufferedInboxResponse response =
        frame.last() ? responses.remove(frame.call()) : responses.get(frame.call());
    if (response != null) {
      response.offer(frame);
    } else if (!frame.last()) {
      // The client left before the instance had its request, so the first signal came too early.
      signal(signals -> signals.closed().add(frame.call()));
    }
  }

  void onWritten(Frame frame) {
    if (frame.confirm()) {
      signal(signals -> signals.confirmed().add(frame.call()));
    }
  }

  /** Forgets the call, and tells the instance unless it has ended the call itself. */
  void remove(long call) {
    if (responses.remove(call) != null) {
      signal(signals -> signals.closed().add(call));
    }
  }

  private static Flux<Frame> frames(HttpClientResponse response, ByteBufFlux body) {
    if (response.status().code() != 200) {
      return Flux.error(new IOException("The link was refused with " + response.status()));
    }
    StringDecoder lines = StringDecoder.allMimeTypes(List.of("\n"), true);
    lines.setMaxInMemorySize(-1);
    Flux<DataBuffer> pieces = body.asByteArray().map(DefaultDataBufferFactory.sharedInstance::wrap);
    return lines
        .decode(pieces, ResolvableType.forClass(String.class), null, null)
        .map(line -> JsonMappers.TEXT.readValue(line, Frame.class));
  }

  private void onFrame(Frame frame) {
    if (frame.call() == Frame.KEEP_ALIVE.call()) {
      connected.complete(null);
    } else {
      deliver(frame);
    }
  }

  private void onLost(Throwable cause) {
    IOException failure = new IOException("The link was lost.", cause);
    lost = failure;
    reading.dispose();
    connected.completeExceptionally(cause);
    responses.values().forEach(response -> response.fail(failure));
  }

  /** Posts at once, or with all other signals that come while a post is under way. */
  private synchronized void signal(Consumer<Signals> addition) {
    boolean idle = unsent == null;
    if (unsent == null) {
      unsent = noSignals();
    }
    addition.accept(unsent);
    if (idle) {
      postUnsent();
    }
  }

  private synchronized void postUnsent() {
    if (isLost() || unsent == null || unsent.equals(noSignals())) {
      unsent = null;
      return;
    }
    byte[] body = JsonMappers.TEXT.writeValueAsBytes(unsent);
    unsent = noSignals();
    // A lost signal would pause a stream for ever, so a failure ends the link.
    http.headers(headers -> headers.set(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON_VALUE))
        .post()
        .uri(url)
        .send((request, out) -> out.sendByteArray(Mono.just(body)))
        .response()
        .filter(response -> response.status().code() == 200)
        .single()
        .subscribe(accepted -> postUnsent(), this::onLost);
  }

  private static Signals noSignals() {
    return new Signals(new ArrayList<>(), new ArrayList<>());
  }
}
