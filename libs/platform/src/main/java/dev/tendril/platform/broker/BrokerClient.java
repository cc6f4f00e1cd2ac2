package dev.tendril.platform.broker;

import dev.tendril.model.events.ReceptionReport;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.FutureAwaiter;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.ReceptionLogger;
import dev.tendril.platform.broker.QueueBinding.ConsumerSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.stream.binder.Binding;
import org.springframework.cloud.stream.binder.ExtendedConsumerProperties;
import org.springframework.cloud.stream.binder.rabbit.RabbitMessageChannelBinder;
import org.springframework.context.SmartLifecycle;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.stereotype.Component;

/**
 * Sends a service's broker messages, and keeps its consumers attached. A consumer may be made with
 * the broker down: it attaches when possible, and again after each outage.
 */
@Component
public final class BrokerClient implements SmartLifecycle {
  private static final Logger log = LoggerFactory.getLogger(BrokerClient.class);

  /** The most unacknowledged messages that a consumer holds. */
  public static final int PREFETCH = 32;

  /** AMQP channels set aside for a service's publishers, topic listeners and fixed queues. */
  private static final int RESERVED_CHANNELS = 127;

  private final BrokerPublisher publisher;
  private final SplittingPublisher splitter;
  private final BrokerQueueAdmin queueAdmin;
  private final RabbitMessageChannelBinder binder;
  private final DeadLetterRepository deadLetters;
  private final ReceptionLogger trail;
  private final PeriodicTaskScheduler scheduler;
  private final MeterRegistry meters;
  private final Set<QueueConsumerHandle> consumers = ConcurrentHashMap.newKeySet();
  private final Set<QueueBinding> listeners = ConcurrentHashMap.newKeySet();
  private volatile boolean running;

  BrokerClient(
      BrokerPublisher publisher,
      SplittingPublisher splitter,
      BrokerQueueAdmin queueAdmin,
      RabbitMessageChannelBinder binder,
      DeadLetterRepository deadLetters,
      ReceptionLogger trail,
      PeriodicTaskScheduler scheduler,
      MeterRegistry meters) {
    this.publisher = publisher;
    this.splitter = splitter;
    this.queueAdmin = queueAdmin;
    this.binder = binder;
    this.deadLetters = deadLetters;
    this.trail = trail;
    this.scheduler = scheduler;
    this.meters = meters;
    scheduler.every(Duration.ofMillis(500), "bindings", this::checkBindings);
  }

  /**
   * Returns once the message is on the broker's disk, in its queue. Messages keep their order only
   * if each is confirmed before the next is sent. A large one may arrive as several.
   *
   * @throws OutageException if a confirm takes ten seconds; the message may then still arrive
   * @throws MessageTooLargeException if the broker refuses a piece; those before it have arrived
   */
  public <T> void send(DurableQueue<T> queue, T message) {
    FutureAwaiter.await(sendAsync(queue, message));
  }

  /** Like {@link #send}, but does not block. */
  public <T> CompletableFuture<Void> sendAsync(DurableQueue<T> queue, T message) {
    return splitter.send(queue, message);
  }

  /** Sends the outcomes of asynchronous work to view-service, where clients fetch them. */
  public void report(List<ReceptionReport> reports) {
    if (!reports.isEmpty()) {
      send(BrokerDestinations.REPORTS, new ReceptionReport.Bundle(reports));
    }
  }

  /** Publishes best-effort, without blocking. The message is encoded later: do not mutate it. */
  public <T> void broadcast(BroadcastTopic<T> topic, T message) {
    publisher.broadcast(topic, () -> SmileMessageCodec.SMILE.writeValueAsBytes(message));
  }

  /**
   * Like {@link #broadcast}, for a message already encoded with {@link SmileMessageCodec#SMILE}.
   */
  public void broadcastEncoded(BroadcastTopic<?> topic, byte[] message) {
    publisher.broadcast(topic, () -> message);
  }

  /** Consumes a queue that is created at run time. Permanent queues use Consumer beans instead. */
  public <T> QueueConsumerHandle consume(DurableQueue<T> queue, QueueMessageHandler<T> handler) {
    var options =
        new ExtendedConsumerProperties<>(binder.getExtendedConsumerProperties(queue.name()));
    options.populateBindingName(queue.name());
    options.setAutoStartup(false);
    options.setMaxAttempts(1);
    DirectChannel unused = new DirectChannel();
    unused.setComponentName(queue.name());
    Binding<?> binding =
        binder.bindConsumer(BrokerQueueAdmin.EXCHANGE, queue.name(), unused, options);
    return consume(binding, queue, handler, handler);
  }

  <T> QueueConsumerHandle consume(
      Binding<?> binding,
      DurableQueue<T> queue,
      Consumer<List<T>> function,
      QueueMessageHandler<T> handler) {
    var worker = new QueueConsumerThread<>(queue, function, handler, deadLetters, trail);
    var bound = new QueueBinding(binding, () -> consumerSettings(queue), worker::accept, scheduler);
    // The gauge is NaN while unbound: the broker is down, or another instance has this queue.
    Supplier<Number> messages =
        () -> bound.attached() ? (double) (depth(queue) + worker.unfinished()) : Double.NaN;
    var gauge = Gauge.builder("tendril.queue.backlog", messages).tag("queue", queue.name());
    Gauge backlog = gauge.register(meters);
    Consumer<QueueConsumerHandle> onClose =
        closed -> {
          consumers.remove(closed);
          meters.remove(backlog);
          binding.unbind();
        };
    var handle = new QueueConsumerHandle(bound, worker, onClose);
    consumers.add(handle);
    return handle;
  }

  /** Subscribes to a topic until shutdown. This instance's own broadcasts are delivered too. */
  void listen(Binding<?> binding, String topic, Class<?> type, Consumer<Object> function) {
    listeners.add(
        new QueueBinding(
            binding,
            () -> Optional.of(new ConsumerSettings(queueAdmin.subscribe(topic), false, PREFETCH)),
            delivery -> {
              try {
                function.accept(delivery.read(type));
              } catch (RuntimeException | Error e) {
                OutageException.log(log, "A listener to " + topic, e);
              }
              // Last, since an alert may be waiting for this message.
              delivery.acknowledge();
            },
            scheduler));
  }

  /** Declares the queue now, to fail early. Sending and consuming also declare it. */
  public void declare(DurableQueue<?> queue) {
    queueAdmin.declare(queue);
  }

  /** The number of queued messages that no consumer has fetched yet. */
  public long depth(DurableQueue<?> queue) {
    return queueAdmin.inspect(queue).getMessageCount();
  }

  /** Deletes the queue and its messages. */
  public void delete(DurableQueue<?> queue) {
    queueAdmin.delete(queue);
  }

  /** How many queues of readings this instance can consume: each needs its own AMQP channel. */
  public int maxShards() {
    return Math.max(0, queueAdmin.channelMax() - RESERVED_CHANNELS);
  }

  /** Whether every listener is attached, and no consumer keeps failing to attach. */
  public boolean connected() {
    return listeners.stream().allMatch(QueueBinding::attached)
        && consumers.stream().noneMatch(QueueConsumerHandle::failing);
  }

  /**
   * Each consumer has a thread that wakes to see whether it should stop. The more consumers there
   * are, the longer each sleeps, so that idle sources cost next to nothing. A message wakes it at
   * once.
   */
  private void checkBindings() {
    long pollMillis = Math.max(200, Math.min(10L * consumers.size(), 1_500));
    consumers.forEach(consumer -> consumer.binding().check(pollMillis));
    listeners.forEach(listener -> listener.check(pollMillis));
  }

  private Optional<ConsumerSettings> consumerSettings(DurableQueue<?> queue) {
    boolean exclusive = queue.ordered() && !queueAdmin.picksActiveConsumer();
    // Check first: Qpid closes the whole connection of a second exclusive consumer.
    if (exclusive && queueAdmin.inspect(queue).getConsumerCount() > 0) {
      return Optional.empty();
    }
    queueAdmin.declare(queue);
    String name = BrokerQueueAdmin.routingKey(queue.name());
    return Optional.of(new ConsumerSettings(name, exclusive, queue.ordered() ? PREFETCH : 1));
  }

  @Override
  public void start() {
    running = true;
  }

  @Override
  public void stop() {
    running = false;
    List<Runnable> closings = new ArrayList<>();
    consumers.forEach(consumer -> closings.add(consumer::close));
    listeners.forEach(listener -> closings.add(listener::close));
    // Close in parallel, since each close waits for its listener container to stop.
    Executor newThread = work -> new Thread(work).start();
    var closed = closings.stream().map(closing -> CompletableFuture.runAsync(closing, newThread));
    CompletableFuture.allOf(closed.toArray(CompletableFuture[]::new)).join();
  }

  @Override
  public boolean isRunning() {
    return running;
  }
}
