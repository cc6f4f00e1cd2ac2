package dev.tendril.embedded;

import java.io.IOException;

/** A process that a hub keeps running. After it dies or is closed, it can be started again. */
public interface Server extends AutoCloseable {
  String name();

  /**
   * Starts it. One that others connect to returns once it serves, at the same address as before.
   */
  void start() throws IOException, InterruptedException;

  boolean isAlive();

  @Override
  void close();
}
