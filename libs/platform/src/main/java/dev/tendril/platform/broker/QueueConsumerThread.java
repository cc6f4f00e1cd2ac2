package dev.tendril.platform.broker;

import dev.tendril.platform.OutageException;
import dev.tendril.platform.ReceptionLogger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes queue messages to a handler in groups, and retries, acknowledges or dead-letters. */
final class QueueConsumerThread<T> {
  private static final Logger log = LoggerFactory.getLogger(QueueConsumerThread.class);

  /** A group's size limit: enough to share a commit, without keeping other queues waiting. */
  private static final int GROUP_BYTES = 512 * 1024;

  /**
   * The wait to collect the next group grows with the last group's size, so that a busy queue makes
   * fewer commits. After a single small message it is under a millisecond.
   */
  private static final long LINGER_NANOS_PER_BYTE = 2_000;

  private static final long LONGEST_LINGER = Duration.ofMillis(80).toNanos();

  private static final int TRIES = 3;

  private final DurableQueue<T> queue;
  private final Consumer<List<T>> function;
  private final QueueMessageHandler<T> handler;
  private final DeadLetterRepository deadLetters;
  private final ReceptionLogger trail;
  private final BlockingQueue<BrokerDelivery> waiting = new LinkedBlockingQueue<>();
  private final ReentrantReadWriteLock working = new ReentrantReadWriteLock();
  private final AtomicInteger inProgress = new AtomicInteger();
  private final Thread thread;
  private volatile CompletableFuture<?> acknowledged = CompletableFuture.completedFuture(true);

  private long lingerUntil = System.nanoTime();
  private volatile boolean stopped;

  /** {@code function} is the handler itself, or the input channel that leads to it. */
  QueueConsumerThread(
      DurableQueue<T> queue,
      Consumer<List<T>> function,
      QueueMessageHandler<T> handler,
      DeadLetterRepository deadLetters,
      ReceptionLogger trail) {
    this.queue = queue;
    this.function = function;
    this.handler = handler;
    this.deadLetters = deadLetters;
    this.trail = trail;
    thread = new Thread(this::run, queue.name());
    thread.setDaemon(true);
    if (queue.ordered()) {
      thread.start();
    }
  }

  /** Takes a message. If the queue is unordered, handles it at once on the calling thread. */
  void accept(BrokerDelivery delivery) {
    try {
      if (queue.ordered()) {
        waiting.add(delivery);
      } else {
        handle(List.of(delivery));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  boolean died() {
    return !stopped && thread.getState() == Thread.State.TERMINATED;
  }

  int waiting() {
    return waiting.size();
  }

  /** The number of fetched messages that are waiting or being handled. */
  int unfinished() {
    return waiting.size() + inProgress.get();
  }

  /** Stops, first letting the current group finish briefly so that it is not redelivered. */
  void stop() {
    stopped = true;
    try {
      if (working.writeLock().tryLock(2, TimeUnit.SECONDS)) {
        working.writeLock().unlock();
        acknowledged.get(1, TimeUnit.SECONDS);
      }
    } catch (ExecutionException | TimeoutException expected) {
      // The unacknowledged messages are redelivered to the next consumer.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    thread.interrupt();
  }

  private void run() {
    try {
      while (!stopped) {
        List<BrokerDelivery> group = nextGroup();
        handle(group);
        long bytes = group.stream().mapToLong(delivery -> delivery.body().length).sum();
        lingerUntil = System.nanoTime() + Math.min(bytes * LINGER_NANOS_PER_BYTE, LONGEST_LINGER);
      }
    } catch (InterruptedException expected) {
      // Stopped. Unacknowledged messages are requeued when the channel closes.
    }
  }

  private List<BrokerDelivery> nextGroup() throws InterruptedException {
    List<BrokerDelivery> group = new ArrayList<>();
    int bytes = 0;
    BrokerDelivery next = waiting.take();
    while (true) {
      if (next.held()) {
        group.add(next);
        bytes += next.body().length;
      }
      if (bytes >= GROUP_BYTES) {
        return group;
      }
      // Wait for more messages only if the prefetch limit lets the broker send more.
      boolean moreMayCome = group.size() < BrokerClient.PREFETCH / 2;
      long linger = moreMayCome ? lingerUntil - System.nanoTime() : 0;
      next = group.isEmpty() ? waiting.take() : waiting.poll(linger, TimeUnit.NANOSECONDS);
      if (next == null) {
        return group;
      }
    }
  }

  private void handle(List<BrokerDelivery> group) throws InterruptedException {
    working.readLock().lock();
    inProgress.addAndGet(group.size());
    try {
      if (!process(group)) {
        for (BrokerDelivery delivery : group) {
          process(List.of(delivery));
        }
      }
    } finally {
      inProgress.addAndGet(-group.size());
      working.readLock().unlock();
    }
  }

  /** Returns false if a group failed without an outage, and must be retried one by one. */
  private boolean process(List<BrokerDelivery> group) throws InterruptedException {
    BrokerDelivery last = group.get(group.size() - 1);
    Instant start = Instant.now();
    Throwable fault = null;
    int faults = 0;
    for (int attempt = 0; !stopped && last.held(); attempt++) {
      List<T> messages = List.of();
      try {
        if (fault != null && faults >= TRIES) {
          deadLetter(last, fault);
        } else {
          messages = group.stream().map(delivery -> delivery.read(queue.type())).toList();
          function.accept(messages);
          trail.note(queue.name(), "handled", messages, start);
        }
        acknowledgeInOrder(last);
        return true;
      } catch (RuntimeException | Error e) {
        if (!OutageException.isOutage(e)) {
          fault = e;
          faults++;
          if (group.size() > 1) {
            return false;
          }
        } else if (attempt == 0 && !stopped) {
          OutageException.log(log, "Queue " + queue.name(), e);
          trail.note(queue.name(), "is held up at", messages, start);
        }
        Thread.sleep(Math.min(1_000, 50L << Math.min(attempt, 5)));
      }
    }
    return true;
  }

  /** Acknowledgements are cumulative, so they must be sent in delivery order. */
  private synchronized void acknowledgeInOrder(BrokerDelivery delivery) {
    acknowledged = acknowledged.runAfterBoth(handler.finished(), delivery::acknowledge);
  }

  private void deadLetter(BrokerDelivery delivery, Throwable fault) {
    log.error(
        "A message of queue {} keeps failing, and becomes a dead letter", queue.name(), fault);
    try {
      T message = delivery.read(queue.type());
      trail.note(queue.name(), "gave up on", List.of(message), Instant.now());
      if (fault instanceof MessageTooLargeException refusal) {
        handler.refused(message, refusal);
      } else {
        handler.abandoned(message);
      }
    } catch (RuntimeException | Error e) {
      if (OutageException.isOutage(e)) {
        throw e;
      }
      log.error("A dead letter could not be reported", e);
    }
    deadLetters.save(queue, delivery.body(), fault);
  }
}
