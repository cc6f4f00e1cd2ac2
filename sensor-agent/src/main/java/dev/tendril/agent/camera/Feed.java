package dev.tendril.agent.camera;

import java.io.IOException;
import java.util.function.Consumer;

/** A camera that sends frames as they happen, and does not wait for them to be used. */
interface Feed {
  /**
   * Connects, and hands over frames until the connection ends.
   *
   * @throws IOException or {@code Invalid}, with a message that has no password in it
   */
  void run(Consumer<byte[]> frames) throws IOException;

  /** Ends the connection, from another thread. */
  void cut();
}
