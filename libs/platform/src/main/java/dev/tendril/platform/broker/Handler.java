package dev.tendril.platform.broker;

import java.util.List;

/**
 * Takes messages from a queue, in order, as many at once as are waiting. Returning acknowledges
 * them, so return only after the commit or the onward confirm. Any message may come again.
 *
 * <p>After an outage the same messages are offered again for as long as it lasts. After any other
 * exception they are offered one by one, and one that keeps failing becomes a dead letter.
 */
@FunctionalInterface
public interface Handler<T> {
  void handle(List<T> messages);

  /** Called when a message has become a dead letter, to tell whoever waits for it. */
  default void abandoned(T message) {}
}
