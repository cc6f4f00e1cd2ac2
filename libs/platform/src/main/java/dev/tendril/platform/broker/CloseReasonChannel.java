package dev.tendril.platform.broker;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import org.springframework.amqp.rabbit.connection.PublisherCallbackChannelImpl;

/**
 * Gives nacks the broker's reason for closing the channel. Spring closes a channel that it finds
 * closed, and its own nacks would say only that, so a refusal for size would pass for an outage.
 */
final class CloseReasonChannel extends PublisherCallbackChannelImpl {
  CloseReasonChannel(Channel channel, ExecutorService executor) {
    super(channel, executor);
  }

  @Override
  public void close() throws IOException, TimeoutException {
    ShutdownSignalException reason = getCloseReason();
    if (reason == null) {
      super.close();
    } else {
      shutdownCompleted(reason);
    }
  }
}
