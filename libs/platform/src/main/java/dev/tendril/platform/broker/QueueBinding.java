package dev.tendril.platform.broker;

import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.amqp.rabbit.listener.ListenerContainerConsumerFailedEvent;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.cloud.stream.binder.Binding;
import org.springframework.integration.endpoint.MessageProducerSupport;
import org.springframework.util.backoff.FixedBackOff;

/**
 * Starts an input binding once its queue is declared and free, and again after any failure. The
 * listener container's own recovery cannot wait for an exclusive consumer to leave, and the
 * embedded Qpid closes the whole connection of a second exclusive consumer.
 */
final class QueueBinding {
  /** The name of a declared queue, and the options for consuming it. */
  record ConsumerSettings(String queue, boolean exclusive, int prefetch) {}

  /** This many failed starts in a row indicate a fault, not a race with another consumer. */
  private static final int FAILING_TRIES = 4;

  private final MessageProducerSupport adapter;
  private final SimpleMessageListenerContainer container;
  private final Supplier<Optional<ConsumerSettings>> prepare;
  private final PeriodicTask starting;
  private final AtomicInteger tries = new AtomicInteger();
  private boolean closed;

  /** {@code prepare} declares the queue, and returns empty while another consumer holds it. */
  QueueBinding(
      Binding<?> binding,
      Supplier<Optional<ConsumerSettings>> prepare,
      Consumer<BrokerDelivery> sink,
      PeriodicTaskScheduler scheduler) {
    this.prepare = prepare;
    adapter = (MessageProducerSupport) field(binding, "lifecycle");
    adapter.setOutputChannel(
        (message, timeout) -> {
          sink.accept(BrokerDelivery.of(message));
          return true;
        });
    container = (SimpleMessageListenerContainer) field(adapter, "messageListenerContainer");
    // Force-stop closes the channel, releasing the queue and unacknowledged messages together.
    // Cancelling the consumer first would let the next one receive later messages out of order.
    container.setForceStop(true);
    container.setObservationEnabled(false);
    container.setMicrometerEnabled(false);
    container.setShutdownTimeout(2_000);
    container.setPossibleAuthenticationFailureFatal(false);
    container.setRecoveryBackOff(new FixedBackOff(0, 0));
    container.setApplicationEventPublisher(
        event -> {
          if (event instanceof ListenerContainerConsumerFailedEvent failure) {
            ((SimpleMessageListenerContainer) failure.getSource()).stop();
          }
        });
    String name = "Binding " + binding.getBindingName();
    starting = scheduler.every(Duration.ofMinutes(1), name, this::ensureStarted);
  }

  /**
   * Starts the binding soon if it has stopped. Call it often: it costs nothing while all is well.
   *
   * @param pollMillis how long the container's thread waits for a message before it looks whether
   *     it has been stopped or disconnected
   */
  void check(long pollMillis) {
    container.setReceiveTimeout(pollMillis);
    if (!attached() || tries.get() > 0) {
      starting.wakeUp();
    }
  }

  boolean attached() {
    return adapter.isRunning() && container.isRunning();
  }

  /** Whether starting keeps failing. Waiting for another consumer to leave is not a failure. */
  boolean failing() {
    return tries.get() >= FAILING_TRIES;
  }

  synchronized void close() {
    closed = true;
    adapter.stop();
    starting.cancel();
  }

  private synchronized void ensureStarted() {
    if (closed || attached()) {
      tries.set(0);
      return;
    }
    // A consumer can fail asynchronously, so the count is reset only by the next call.
    tries.incrementAndGet();
    adapter.stop();
    container.stop();
    prepare.get().ifPresentOrElse(this::start, () -> tries.set(0));
  }

  private void start(ConsumerSettings settings) {
    container.setQueueNames(settings.queue());
    container.setExclusive(settings.exclusive());
    container.setPrefetchCount(settings.prefetch());
    adapter.start();
  }

  /** Spring has no getter for a binding's adapter, or for the adapter's container. */
  private static Object field(Object owner, String name) {
    return Objects.requireNonNull(new DirectFieldAccessor(owner).getPropertyValue(name));
  }
}
