package dev.tendril.platform.broker;

import java.util.function.Consumer;

/** A handle on a consumer that holds its queue, or stands by for it, until it is closed. */
public final class QueueConsumerHandle implements AutoCloseable {
  private final QueueBinding binding;
  private final QueueConsumerThread<?> worker;
  private final Consumer<QueueConsumerHandle> onClose;

  QueueConsumerHandle(
      QueueBinding binding, QueueConsumerThread<?> worker, Consumer<QueueConsumerHandle> onClose) {
    this.binding = binding;
    this.worker = worker;
    this.onClose = onClose;
  }

  /** Whether the consumer is bound, which on RabbitMQ includes waiting behind the active one. */
  public boolean attached() {
    return binding.attached();
  }

  QueueBinding binding() {
    return binding;
  }

  boolean failing() {
    return binding.failing() || worker.died();
  }

  /** Messages prefetched but not yet handled. {@link BrokerClient#depth} excludes them. */
  public int waiting() {
    return worker.waiting();
  }

  /** Stops consuming. Unacknowledged messages go to the next consumer, in order. */
  @Override
  public void close() {
    worker.stop();
    binding.close();
    onClose.accept(this);
  }
}
