package dev.tendril.web;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/**
 * A streaming HTTP response whose writes never block. Spring's {@code SseEmitter} blocks, so one
 * stalled client would delay everyone's alerts or need a thread of its own.
 */
public final class NonBlockingResponse {
  private interface IoAction {
    boolean on(Connection connection) throws IOException;
  }

  private record Connection(AsyncContext context, ServletOutputStream body) {}

  private final ReentrantLock inUse = new ReentrantLock();
  private volatile @Nullable Connection connection;
  private boolean unflushed;

  /**
   * Starts an event-stream response to the request.
   *
   * @param onReady runs when the response is first writable, and when it becomes writable again
   *     after {@link #ready} returned false
   */
  public void open(HttpServletRequest request, Runnable onReady, Runnable onClosed)
      throws IOException {
    AsyncContext context = request.startAsync();
    context.setTimeout(0);
    HttpServletResponse response = (HttpServletResponse) context.getResponse();
    response.setContentType(MediaType.TEXT_EVENT_STREAM_VALUE);
    response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    // Tells an nginx proxy not to buffer the events.
    response.setHeader("X-Accel-Buffering", "no");
    ServletListener events =
        new ServletListener(new Connection(context, response.getOutputStream()), onReady, onClosed);
    context.addListener(events);
    response.getOutputStream().setWriteListener(events);
  }

  public boolean ready() {
    return use(this::drain);
  }

  /** Call only after {@link #ready} returned true. Returns false if the client disconnected. */
  public boolean write(byte[] bytes) {
    return use(
        open -> {
          open.body().write(bytes);
          unflushed = true;
          drain(open);
          return true;
        });
  }

  public void close() {
    use(
        open -> {
          connection = null;
          open.context().complete();
          return true;
        });
  }

  private boolean drain(Connection open) throws IOException {
    if (unflushed && open.body().isReady()) {
      unflushed = false;
      open.body().flush();
    }
    return !unflushed && open.body().isReady();
  }

  private boolean use(IoAction use) {
    inUse.lock();
    try {
      Connection open = connection;
      return open != null && use.on(open);
    } catch (IOException | RuntimeException gone) {
      // The servlet container also notifies the listener below, which cleans up.
      connection = null;
      return false;
    } finally {
      inUse.unlock();
    }
  }

  /** Receives the servlet container's callbacks, on the container's threads. */
  private final class ServletListener implements WriteListener, AsyncListener {
    private final Connection opened;
    private final Runnable onReady;
    private final Runnable onClosed;
    private boolean started;

    ServletListener(Connection opened, Runnable onReady, Runnable onClosed) {
      this.opened = opened;
      this.onReady = onReady;
      this.onClosed = onClosed;
    }

    @Override
    public void onWritePossible() {
      // Enable writes only now: until this first callback, the request thread owns the response.
      if (!started) {
        started = true;
        connection = opened;
      }
      onReady.run();
    }

    @Override
    public void onError(Throwable failure) {
      release();
    }

    @Override
    public void onError(AsyncEvent event) {
      release();
      opened.context().complete();
    }

    @Override
    public void onComplete(AsyncEvent event) {
      release();
    }

    @Override
    public void onTimeout(AsyncEvent event) {}

    @Override
    public void onStartAsync(AsyncEvent event) {}

    /**
     * The container reuses the response object, so a write in progress must finish first. The wait
     * is bounded because a failing write may itself be waiting for the container.
     */
    private void release() {
      connection = null;
      onClosed.run();
      try {
        if (inUse.tryLock(200, TimeUnit.MILLISECONDS)) {
          inUse.unlock();
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
