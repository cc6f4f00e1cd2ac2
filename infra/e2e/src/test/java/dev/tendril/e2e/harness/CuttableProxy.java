package dev.tendril.e2e.harness;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** A TCP proxy on loopback that a test can cut. It counts the bytes that cross it. */
public final class CuttableProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final int target;
  private final Set<Socket> open = new HashSet<>();
  private final AtomicLong bytes = new AtomicLong();
  private boolean cut;
  private volatile boolean losingAnswers;
  private volatile boolean losingRequests;

  /** A proxy to this port of loopback. */
  public CuttableProxy(int target) {
    this.target = target;
    try {
      listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    background(this::accept);
  }

  public static CuttableProxy to(HubProcess hub) {
    return new CuttableProxy(hub.url().getPort());
  }

  public int port() {
    return listener.getLocalPort();
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + port());
  }

  /** In both directions, since it was made. */
  public long bytes() {
    return bytes.get();
  }

  /** Ends its connections, and each new one at once. */
  public synchronized CuttableProxy cut() {
    cut = true;
    open.forEach(CuttableProxy::end);
    open.clear();
    return this;
  }

  /** Lets requests through, also if it was cut, but ends each connection as its answer begins. */
  public synchronized CuttableProxy loseAnswers() {
    cut = false;
    losingAnswers = true;
    return this;
  }

  /** Swallows what clients send, and still carries what the target sends. */
  public CuttableProxy loseRequests() {
    losingRequests = true;
    return this;
  }

  public synchronized CuttableProxy heal() {
    if (losingRequests) {
      cut(); // A connection that has lost bytes cannot continue.
    }
    losingRequests = false;
    cut = false;
    losingAnswers = false;
    return this;
  }

  @Override
  public void close() {
    cut();
    end(listener);
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        join(listener.accept());
      } catch (IOException closed) {
        // The loop ends if the listener has been closed.
      }
    }
  }

  private synchronized void join(Socket near) {
    try {
      if (cut) {
        end(near);
        return;
      }
      Socket far = new Socket(InetAddress.getLoopbackAddress(), target);
      open.addAll(List.of(near, far));
      background(() -> carry(near, far, false));
      background(() -> carry(far, near, true));
    } catch (IOException targetIsDown) {
      end(near);
    }
  }

  private void carry(Socket from, Socket to, boolean answers) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[16_384];
      int count;
      while ((count = from.getInputStream().read(buffer)) >= 0 && !(answers && losingAnswers)) {
        bytes.addAndGet(count);
        to.getOutputStream().write(buffer, 0, answers || !losingRequests ? count : 0);
      }
    } catch (IOException ended) {
      // Either side may end it.
    }
    synchronized (this) {
      open.remove(from);
    }
  }

  private static void background(Runnable work) {
    Thread thread = new Thread(work, "link");
    thread.setDaemon(true);
    thread.start();
  }

  private static void end(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
