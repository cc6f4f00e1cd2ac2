package dev.tendril.platform.broker;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.OutageException;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.amqp.rabbit.connection.ChannelProxy;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;

/** A message received from the broker, with the channel and tag needed to acknowledge it. */
@SuppressWarnings("ArrayRecordComponent") // equals() and hashCode() are never used.
record BrokerDelivery(Channel channel, long tag, String contentType, byte[] body) {
  private static final int FORMAT = 2;
  private static final Pattern VERSIONED =
      Pattern.compile("application/vnd\\.tendril\\.v(\\d{1,9})\\+.*");

  static final String CONTENT_TYPE = "application/vnd.tendril.v" + FORMAT + "+smile";

  static BrokerDelivery of(Message<?> message) {
    MessageHeaders headers = message.getHeaders();
    Channel channel = headers.get(AmqpHeaders.CHANNEL, Channel.class);
    return new BrokerDelivery(
        // Unwrap the proxy: it reopens closed channels, and a delivery tag is valid on only one.
        requireNonNull(channel instanceof ChannelProxy proxy ? proxy.getTargetChannel() : channel),
        requireNonNull(headers.get(AmqpHeaders.DELIVERY_TAG, Long.class)),
        String.valueOf(headers.get(AmqpHeaders.CONTENT_TYPE)),
        (byte[]) message.getPayload());
  }

  /** Decodes the body. A newer format counts as an outage, so the message waits for an upgrade. */
  <T> T read(Class<T> type) {
    Matcher version = VERSIONED.matcher(contentType);
    if (version.matches() && Integer.parseInt(version.group(1)) > FORMAT) {
      throw new OutageException(
          "A message was written by a newer Tendril (%s). Upgrade this one."
              .formatted(contentType));
    }
    return SmileMessageCodec.SMILE.readValue(body, type);
  }

  /** False once the channel has closed, since the broker has then requeued the message. */
  boolean held() {
    return channel.isOpen();
  }

  /** Acknowledges this message and all before it on its channel. */
  void acknowledge() {
    try {
      channel.basicAck(tag, true);
    } catch (IOException | ShutdownSignalException expected) {
      // The channel has closed, so the broker redelivers the messages. Handlers expect that.
    }
  }
}
