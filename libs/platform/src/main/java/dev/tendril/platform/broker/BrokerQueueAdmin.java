package dev.tendril.platform.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.ChannelCallback;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.stereotype.Component;

/** Declares, inspects and deletes queues, hiding how RabbitMQ and the embedded Qpid differ. */
@Component
final class BrokerQueueAdmin {
  static final String EXCHANGE = "tendril";

  /** RabbitMQ 4 drops a message on its twentieth delivery unless it is given another limit. */
  private static final int DELIVERY_LIMIT = Integer.MAX_VALUE;

  /** Broadcasts expire after this, since a listener so far behind catches up faster by querying. */
  private static final int BROADCAST_LIFE_MILLIS = 10_000;

  private static final int HIGHEST_CHANNEL = 65_535;

  private final RabbitTemplate broker;
  private final Set<DurableQueue<?>> declared = ConcurrentHashMap.newKeySet();

  BrokerQueueAdmin(ConnectionFactory connections) {
    broker = new RabbitTemplate(connections);
  }

  /** The name on the broker of a queue, or of a topic with its prefix. */
  static String routingKey(String name) {
    return EXCHANGE + "." + name;
  }

  /** Whether the broker picks a queue's one active consumer, as RabbitMQ does and Qpid does not. */
  boolean picksActiveConsumer() {
    return on(BrokerQueueAdmin::isRabbit);
  }

  /** The lower of the broker's {@code channel_max} and the client's. */
  int channelMax() {
    int agreed = on(channel -> channel.getConnection().getChannelMax());
    return agreed == 0 ? HIGHEST_CHANNEL : agreed;
  }

  void ensure(DurableQueue<?> queue) {
    if (!declared.contains(queue)) {
      declare(queue);
    }
  }

  /** Makes the next {@link #ensure} declare the queue again, in case the broker lost it. */
  void markUndeclared(DurableQueue<?> queue) {
    declared.remove(queue);
  }

  void declare(DurableQueue<?> queue) {
    String name = routingKey(queue.name());
    Map<String, Object> quorum =
        Map.ofEntries(
            Map.entry("x-queue-type", "quorum"),
            Map.entry("x-single-active-consumer", queue.ordered()),
            Map.entry("x-delivery-limit", DELIVERY_LIMIT));
    on(
        channel -> {
          channel.exchangeDeclare(EXCHANGE, "direct", true);
          channel.queueDeclare(name, true, false, false, isRabbit(channel) ? quorum : Map.of());
          return channel.queueBind(name, EXCHANGE, name);
        });
    declared.add(queue);
  }

  /** Returns the queue's message and consumer counts, using a passive declare. */
  AMQP.Queue.DeclareOk inspect(DurableQueue<?> queue) {
    ensure(queue);
    try {
      return on(channel -> channel.queueDeclarePassive(routingKey(queue.name())));
    } catch (RuntimeException e) {
      markUndeclared(queue);
      throw e;
    }
  }

  /** Declares a topic's private queue, which is deleted with its consumer. Returns its name. */
  String subscribe(String topic) {
    String name = routingKey(topic) + "." + UUID.randomUUID();
    on(
        channel -> {
          channel.exchangeDeclare(EXCHANGE, "direct", true);
          channel.queueDeclare(
              name, false, true, true, Map.of("x-message-ttl", BROADCAST_LIFE_MILLIS));
          return channel.queueBind(name, EXCHANGE, routingKey(topic));
        });
    return name;
  }

  void delete(DurableQueue<?> queue) {
    ensure(queue);
    markUndeclared(queue);
    on(channel -> channel.queueDelete(routingKey(queue.name())));
  }

  private <T> T on(ChannelCallback<T> work) {
    return Objects.requireNonNull(broker.execute(work));
  }

  static boolean isRabbit(Channel channel) {
    Object product = channel.getConnection().getServerProperties().get("product");
    return String.valueOf(product).contains("RabbitMQ");
  }
}
