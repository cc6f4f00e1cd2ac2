package dev.tendril.gateway.inboxes;

import dev.tendril.api.ApiException;
import dev.tendril.model.events.InboxLinkProtocol.Frame;
import dev.tendril.model.events.InboxLinkProtocol.Head;
import dev.tendril.platform.memory.MemoryBudget;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.reactivestreams.Publisher;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.http.server.HttpServerResponse;

/** The response to one client's stream or poll, and the frames (pieces) that wait to be written. */
final class BufferedInboxResponse implements AutoCloseable {
  /** What an idle stream holds in the gateway and in notification-service together. */
  private static final long IDLE_BYTES = 15_000;

  private static final long TLS_BYTES = 10_000;

  /** A new stream must leave this fraction of the budget for the events of those that are open. */
  private static final int EVENTS_FRACTION = 16;

  private final Sinks.Many<Frame> frames =
      Sinks.unsafe().many().unicast().onBackpressureBuffer(new ConcurrentLinkedQueue<>());
  private final MemoryBudget.Reservation memory;
  private long heldBytes;
  private boolean ended;

  /** Throws a 503 if the budget has no room for another stream. */
  BufferedInboxResponse(MemoryBudget budget, boolean encrypted) {
    heldBytes = IDLE_BYTES + (encrypted ? TLS_BYTES : 0);
    memory = budget.reserve(MemoryBudget.Use.STREAMS, heldBytes + budget.total() / EVENTS_FRACTION);
    memory.resize(heldBytes);
  }

  /** Queues the frame. If it does not fit, the response fails, and the inbox keeps the events. */
  synchronized void offer(Frame frame) {
    if (ended) {
      return;
    }
    if (!memory.tryResize(heldBytes + frame.body().length)) {
      fail(new ApiException(503, memory.refusal()));
      return;
    }
    heldBytes += frame.body().length;
    ended = frame.last();
    frames.tryEmitNext(frame);
    if (frame.last()) {
      frames.tryEmitComplete();
    }
  }

  /** Fails the response once the frames that are queued have been written. */
  synchronized void fail(Throwable failure) {
    ended = true;
    frames.tryEmitError(failure);
  }

  /** Writes each frame as it comes, and reports it once the client's socket has taken it. */
  Mono<Void> writeTo(ServerHttpResponse response, Consumer<Frame> onWritten) {
    return frames
        .asFlux()
        .concatMap(
            frame ->
                write(response, frame)
                    .doOnSuccess(
                        written -> {
                          release(frame);
                          onWritten.accept(frame);
                        }))
        .then();
  }

  @Override
  public synchronized void close() {
    ended = true;
    heldBytes = 0;
    memory.close();
  }

  private synchronized void release(Frame written) {
    heldBytes = Math.max(0, heldBytes - written.body().length);
    memory.resize(heldBytes);
  }

  /** Writes through Netty, since Spring buffers ahead and does not tell when a write has ended. */
  private static Mono<Void> write(ServerHttpResponse response, Frame frame) {
    HttpServerResponse netty = ServerHttpResponseDecorator.getNativeResponse(response);
    Head head = frame.head();
    // Netty takes a Mono for the whole body, and a Flux for a part of it.
    Mono<byte[]> bytes = Mono.just(frame.body());
    Publisher<byte[]> body = head != null && frame.last() ? bytes : bytes.flux().hide();
    if (head != null) {
      response.setRawStatusCode(head.status());
      response.getHeaders().setAll(head.headers());
    }
    // Spring commits only the status and headers here, and only the first time.
    return response.setComplete().then(Mono.defer(() -> netty.sendByteArray(body).then()));
  }
}
