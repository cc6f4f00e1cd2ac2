package dev.tendril.standalone;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** A command that runs until it ends or the JVM is signalled, then closes what it has opened. */
abstract class ForegroundCommand implements Callable<Integer> {
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** Does the command's work. A signal interrupts its thread. */
  abstract void run() throws IOException, InterruptedException;

  @Override
  public Integer call() throws IOException {
    var closed = new CompletableFuture<Boolean>();
    Thread worker = Thread.currentThread();
    Runnable onSignal =
        () -> {
          worker.interrupt();
          closed.join();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(onSignal, "stop"));
    try {
      run();
    } catch (InterruptedException | ClosedByInterruptException signalled) {
      System.out.println("Stopping...");
    } finally {
      closeAll();
      closed.complete(true);
    }
    return 0;
  }

  /** Registers a resource to close when the command ends. The last one added closes first. */
  <T extends AutoCloseable> T closeOnExit(T resource) {
    opened.push(resource);
    return resource;
  }

  private void closeAll() {
    for (AutoCloseable resource : opened) {
      try {
        Thread.interrupted();
        resource.close();
      } catch (Exception e) {
        LoggerFactory.getLogger(ForegroundCommand.class).warn("Could not close {}", resource, e);
      }
    }
  }
}
