package dev.tendril.notification.delivery;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.InboxLinkProtocol.Frame;
import dev.tendril.model.events.InboxLinkProtocol.Signals;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The one connection that carries the responses to all of a gateway's streams and long polls. */
final class InboxLinkSender {
  private static final long KEEP_ALIVE_SECONDS = 5;

  /** While more than this waits for the gateway, its streams pause. */
  private static final long MOST_UNSENT_BYTES = 4 << 20;

  private final Map<Long, InboxLinkResponse> responses = new ConcurrentHashMap<>();
  private final BlockingQueue<Frame> unsent = new LinkedBlockingQueue<>(List.of(Frame.KEEP_ALIVE));
  private final AtomicLong unsentBytes = new AtomicLong();
  private final AtomicBoolean congested = new AtomicBoolean();
  private volatile boolean closed;

  void add(long call, InboxLinkResponse response) {
    responses.put(call, response);
    if (closed) {
      response.release();
    }
  }

  void remove(long call) {
    responses.remove(call);
  }

  /** If this returns false, every response is resumed once the link has caught up. */
  boolean hasRoom() {
    return !congested.get();
  }

  /** Queues the frame, and never blocks. */
  void send(Frame frame) {
    if (unsentBytes.addAndGet(frame.body().length) > MOST_UNSENT_BYTES) {
      congested.set(true);
    }
    unsent.add(frame);
  }

  void onSignals(Signals signals) {
    responsesTo(signals.confirmed()).forEach(InboxLinkResponse::onConfirmed);
    responsesTo(signals.closed()).forEach(InboxLinkResponse::release);
  }

  /** Writes frames until the link is closed or the gateway has gone. */
  void writeTo(OutputStream gateway) throws IOException, InterruptedException {
    while (!closed) {
      Frame next = unsent.poll(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS);
      Frame frame = Objects.requireNonNullElse(next, Frame.KEEP_ALIVE);
      gateway.write(JsonMappers.TEXT.writeValueAsBytes(frame));
      gateway.write('\n');
      unsentBytes.addAndGet(-frame.body().length);
      if (unsent.isEmpty()) {
        gateway.flush();
        if (congested.getAndSet(false)) {
          responses.values().forEach(InboxLinkResponse::resume);
        }
      }
    }
  }

  void close() {
    closed = true;
    send(Frame.KEEP_ALIVE); // Wakes the writing thread.
    responses.values().forEach(InboxLinkResponse::release);
  }

  private Stream<InboxLinkResponse> responsesTo(List<Long> calls) {
    return calls.stream().map(responses::get).filter(Objects::nonNull);
  }
}
