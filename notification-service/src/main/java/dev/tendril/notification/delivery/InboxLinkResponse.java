package dev.tendril.notification.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.InboxLinkProtocol.Frame;
import dev.tendril.model.events.InboxLinkProtocol.Head;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;

/**
 * The response to a stream or long poll whose connection the gateway holds. It travels over a
 * {@link InboxLinkSender}, and no method blocks.
 */
final class InboxLinkResponse {
  /** After this many bytes a stream pauses, until the gateway has passed them to the client. */
  private static final int WINDOW_BYTES = 16 << 10;

  private static final Head EVENT_STREAM =
      new Head(
          200,
          Map.ofEntries(
              Map.entry(HttpHeaders.CONTENT_TYPE, MediaType.TEXT_EVENT_STREAM_VALUE),
              Map.entry(HttpHeaders.CACHE_CONTROL, "no-store"),
              // Tells an nginx proxy not to buffer the events.
              Map.entry("X-Accel-Buffering", "no")));

  private final InboxLinkSender link;
  private final long call;
  private @Nullable Runnable onReady;
  private @Nullable Runnable onClosed;
  private boolean started;
  private int unconfirmedBytes;

  InboxLinkResponse(InboxLinkSender link, long call) {
    this.link = link;
    this.call = call;
  }

  /** {@code onReady} runs now, and whenever the response may have become {@link #ready} again. */
  void open(Runnable onReady, Runnable onClosed) {
    synchronized (this) {
      this.onReady = onReady;
      this.onClosed = onClosed;
    }
    link.add(call, this);
    onReady.run();
  }

  synchronized boolean ready() {
    return isOpen() && unconfirmedBytes < WINDOW_BYTES && link.hasRoom();
  }

  /** Sends server-sent events. Returns false if the client has gone. */
  synchronized boolean write(String events) {
    byte[] body = events.getBytes(UTF_8);
    unconfirmedBytes += body.length;
    return send(EVENT_STREAM, body, false);
  }

  /** Ends a stream of events. */
  void close() {
    send(EVENT_STREAM, new byte[0], true);
  }

  /** Sends the whole response, as JSON. Returns false if the client has gone or has its answer. */
  boolean answer(ResponseEntity<?> answer) {
    Head head = new Head(answer.getStatusCode().value(), answer.getHeaders().toSingleValueMap());
    return send(head, JsonMappers.TEXT.writeValueAsBytes(answer.getBody()), true);
  }

  synchronized void onConfirmed() {
    unconfirmedBytes = 0;
    resume();
  }

  synchronized void resume() {
    if (onReady != null) {
      onReady.run();
    }
  }

  /** Forgets a response that has ended, or whose client has gone. */
  synchronized void release() {
    link.remove(call);
    if (onClosed != null) {
      onClosed.run();
    }
    onReady = null;
    onClosed = null;
  }

  private boolean isOpen() {
    return onClosed != null;
  }

  private synchronized boolean send(Head head, byte[] body, boolean last) {
    if (!isOpen()) {
      return false;
    }
    link.send(new Frame(call, started ? null : head, body, unconfirmedBytes >= WINDOW_BYTES, last));
    started = true;
    if (last) {
      release();
    }
    return true;
  }
}
