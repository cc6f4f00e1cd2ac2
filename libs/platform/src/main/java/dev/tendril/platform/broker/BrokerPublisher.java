package dev.tendril.platform.broker;

import dev.tendril.platform.OutageException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.cloud.stream.binder.ExtendedProducerProperties;
import org.springframework.cloud.stream.binder.rabbit.RabbitMessageChannelBinder;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/**
 * Sends encoded messages to the output bindings, and waits for confirms. It uses its own threads,
 * because a broker that is low on memory or disk blocks the send call, and callers must still time
 * out. {@code StreamBridge} is avoided, since all its sends in a JVM share one lock.
 */
@Component
final class BrokerPublisher implements DisposableBean {
  private static final Logger log = LoggerFactory.getLogger(BrokerPublisher.class);
  private static final long CONFIRM_SECONDS = 10;
  private static final String ROUTE = "route";

  private final BrokerQueueAdmin queueAdmin;
  private final BeanFactory outputBindings;
  private final DirectChannel routedByHeader = new DirectChannel();
  private final ThreadPoolExecutor senders = pool("send-", 32, 4_096);
  private final ThreadPoolExecutor broadcaster = pool("broadcast-", 1, 64);

  BrokerPublisher(
      RabbitMessageChannelBinder binder, BrokerQueueAdmin queueAdmin, BeanFactory outputBindings) {
    this.queueAdmin = queueAdmin;
    this.outputBindings = outputBindings;
    senders.allowCoreThreadTimeOut(true);
    broadcaster.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardOldestPolicy());
    // Queues created at run time have no binding of their own, so this one routes by a header.
    var properties = new ExtendedProducerProperties<>(binder.getExtendedProducerProperties(ROUTE));
    var routingKey = new SpelExpressionParser().parseExpression("headers." + ROUTE);
    properties.getExtension().setRoutingKeyExpression(routingKey);
    properties.populateBindingName(ROUTE);
    properties.setUseNativeEncoding(true);
    binder.bindProducer(BrokerQueueAdmin.EXCHANGE, routedByHeader, properties);
  }

  /** Fails with {@link MessageTooLargeException} or an {@link OutageException}. */
  CompletableFuture<Void> send(DurableQueue<?> queue, byte[] body) {
    CompletableFuture<Void> sent;
    try {
      sent = CompletableFuture.runAsync(() -> sendRouted(queue, body), senders);
    } catch (RejectedExecutionException e) {
      sent = CompletableFuture.failedFuture(e);
    }
    return sent.orTimeout(CONFIRM_SECONDS, TimeUnit.SECONDS)
        .exceptionally(
            failure -> {
              throw failure.getCause() instanceof MessageTooLargeException refusal
                  ? refusal
                  : new OutageException("The broker did not confirm.", failure);
            });
  }

  void broadcast(BroadcastTopic<?> topic, Supplier<byte[]> body) {
    String route = BrokerQueueAdmin.routingKey(BroadcastTopic.PREFIX + topic.name());
    MessageChannel output = outputBindings.getBean(route, MessageChannel.class);
    broadcaster.execute(
        () -> {
          try {
            byte[] bytes = body.get();
            // Large broadcasts are skipped: listeners read what they missed from the database.
            if (bytes.length <= SplittingPublisher.SPLIT_BYTES) {
              publish(output, route, bytes);
            }
          } catch (RuntimeException e) {
            log.debug("A broadcast on {} was lost", topic.name(), e);
          }
        });
  }

  /** If the broker has lost the queue, declares it and sends again. */
  private void sendRouted(DurableQueue<?> queue, byte[] body) {
    String route = BrokerQueueAdmin.routingKey(queue.name());
    boolean bound = outputBindings.containsBean(route);
    var output = bound ? outputBindings.getBean(route, MessageChannel.class) : routedByHeader;
    for (int attempt = 0; attempt < 2; attempt++) {
      queueAdmin.ensure(queue);
      boolean routed = false;
      try {
        routed = publish(output, route, body);
      } finally {
        if (!routed) {
          queueAdmin.markUndeclared(queue);
        }
      }
      if (routed) {
        return;
      }
    }
    throw new OutageException("The broker refused a message for " + queue.name() + ".");
  }

  /** Waits for the publisher confirm, and returns whether the message reached a queue. */
  private boolean publish(MessageChannel channel, String route, byte[] body) {
    CorrelationData correlation = new CorrelationData();
    channel.send(
        MessageBuilder.withPayload(body)
            .setHeader(ROUTE, route)
            .setHeader(AmqpHeaders.CONTENT_TYPE, BrokerDelivery.CONTENT_TYPE)
            .setHeader(AmqpHeaders.PUBLISH_CONFIRM_CORRELATION, correlation)
            .build());
    try {
      var confirm = correlation.getFuture().get(CONFIRM_SECONDS, TimeUnit.SECONDS);
      if (!confirm.ack()) {
        MessageTooLargeException.throwIfRefused(confirm.reason(), body.length);
      }
      // Qpid nacks an unroutable message; RabbitMQ acks it and also returns it.
      return confirm.ack() && correlation.getReturned() == null;
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      throw new OutageException("The broker did not confirm.", e);
    }
  }

  private static ThreadPoolExecutor pool(String name, int size, int queueLength) {
    var threads = new CustomizableThreadFactory(name);
    threads.setDaemon(true);
    var queue = new ArrayBlockingQueue<Runnable>(queueLength);
    return new ThreadPoolExecutor(size, size, 30, TimeUnit.SECONDS, queue, threads);
  }

  @Override
  public void destroy() {
    senders.shutdownNow();
    broadcaster.shutdownNow();
  }
}
