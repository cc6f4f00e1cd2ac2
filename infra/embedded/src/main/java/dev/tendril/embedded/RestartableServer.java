package dev.tendril.embedded;

import java.io.IOException;

/** A server process that can be started again after it dies or is closed. */
public interface RestartableServer extends AutoCloseable {
  ChildProcess child();

  /** Starts the process. For a database or broker, waits until it serves at its usual address. */
  void start() throws IOException, InterruptedException;

  default boolean isAlive() {
    return child().isAlive();
  }

  @Override
  default void close() {
    child().close();
  }
}
