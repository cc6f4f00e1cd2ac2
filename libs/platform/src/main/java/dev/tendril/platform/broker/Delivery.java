package dev.tendril.platform.broker;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;

/** A message that the broker has lent to this instance. */
final class Delivery {
  private final Channel channel;
  private final long tag;
  private final byte[] body;

  Delivery(Channel channel, long tag, byte[] body) {
    this.channel = channel;
    this.tag = tag;
    this.body = body;
  }

  byte[] body() {
    return body;
  }

  /** Once its channel has closed, the message is back in the queue and may be another's. */
  boolean held() {
    return channel.isOpen();
  }

  /** Acknowledges this message and all before it on its channel. */
  void acknowledge() {
    try {
      channel.basicAck(tag, true);
    } catch (IOException | ShutdownSignalException expected) {
      // The channel has closed, so the messages will come again, which handlers allow for.
    }
  }
}
