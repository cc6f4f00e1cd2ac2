package dev.tendril.agent.running;

/**
 * One feature of the agent. Its constructor reads its settings, migrates its tables and adds its
 * routes and stages. Nothing in it or in {@link #start} may wait for the network.
 */
public interface Part extends AutoCloseable {
  /** Called once all parts are built, before the port takes calls. */
  default void start() {}

  /** Called in reverse order, while the store is still open; also if it was never started. */
  @Override
  default void close() {}
}
