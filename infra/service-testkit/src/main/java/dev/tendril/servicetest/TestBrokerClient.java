package dev.tendril.servicetest;

import static dev.tendril.testkit.Await.eventually;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.testkit.TestServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;

/**
 * Sends and receives messages in the wire format, with none of the platform's broker code. Queues
 * are named without the prefix {@code tendril.}, and the service must declare them.
 */
public final class TestBrokerClient {
  private static final String EXCHANGE = "tendril";
  private static final AMQP.BasicProperties FORMAT =
      new AMQP.BasicProperties.Builder().contentType("application/vnd.tendril.v2+smile").build();

  private final Connection connection;
  private final Map<String, List<Object>> received = new ConcurrentHashMap<>();

  public TestBrokerClient(TestServers servers) {
    var factory = new ConnectionFactory();
    try {
      factory.setUri(servers.amqpUrl());
      factory.setAutomaticRecoveryEnabled(false);
      connection = factory.newConnection();
    } catch (IOException | TimeoutException | URISyntaxException | GeneralSecurityException e) {
      throw new IllegalStateException("No connection to the test broker", e);
    }
  }

  /** Waits until the queue exists, and sends to it. */
  public void send(String queue, Object message) {
    publish(awaitQueue(queue), message);
  }

  public void broadcast(String topic, Object message) {
    publish(EXCHANGE + ".all." + topic, message);
  }

  /** Returns the messages received from the queue so far. The first call starts the consumer. */
  public <T> List<T> received(String queue, Class<T> type) {
    List<Object> messages = received.computeIfAbsent(queue, first -> consume(queue, type));
    return messages.stream().map(type::cast).toList();
  }

  private List<Object> consume(String queue, Class<?> type) {
    String name = awaitQueue(queue);
    List<Object> messages = new CopyOnWriteArrayList<>();
    try {
      connection
          .createChannel()
          .basicConsume(
              name,
              true,
              (tag, delivery) ->
                  messages.add(SmileMessageCodec.SMILE.readValue(delivery.getBody(), type)),
              tag -> {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return messages;
  }

  private void publish(String route, Object message) {
    try (Channel channel = connection.createChannel()) {
      channel.exchangeDeclare(EXCHANGE, "direct", true);
      channel.basicPublish(
          EXCHANGE, route, FORMAT, SmileMessageCodec.SMILE.writeValueAsBytes(message));
    } catch (IOException | TimeoutException e) {
      throw new IllegalStateException("Could not publish to " + route, e);
    }
  }

  private String awaitQueue(String queue) {
    String name = EXCHANGE + "." + queue;
    eventually()
        .alias(name)
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              // The service may not have bound its queue yet. Retry until the queue exists.
              try (Channel channel = connection.createChannel()) {
                channel.queueBind(name, EXCHANGE, name);
              }
            });
    return name;
  }
}
