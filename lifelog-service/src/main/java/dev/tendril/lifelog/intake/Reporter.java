package dev.tendril.lifelog.intake;

import dev.tendril.model.events.Report;
import dev.tendril.platform.Chores;
import dev.tendril.platform.Chores.Chore;
import dev.tendril.platform.Outage;
import dev.tendril.platform.broker.Broker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Component;

/**
 * Sends the outcomes of all shards to the return field, so that no shard waits for that confirm
 * before its next commit. The more come, the longer they gather: alerts need the time more.
 */
@Component
final class Reporter {
  private static final Duration REST_PER_REPORT = Duration.ofMillis(2);
  private static final Duration LONGEST_REST = Duration.ofMillis(100);

  /** A message ends at about this many reports and errors. */
  private static final int MESSAGE = 1_000;

  private record Waiting(List<Report> reports, CompletableFuture<Void> sent) {}

  private final Broker broker;
  private final Queue<Waiting> waiting = new ConcurrentLinkedQueue<>();
  private final Semaphore unacknowledged = new Semaphore(0);
  private final Chore sending;

  Reporter(Broker broker, Chores chores) {
    this.broker = broker;
    sending = chores.every(Duration.ofSeconds(1), "reports", this::send);
  }

  /** Completes once the broker has them, however long an outage lasts. */
  CompletableFuture<Void> report(List<Report> reports, int ofMessages) {
    Waiting added = new Waiting(reports, new CompletableFuture<>());
    waiting.add(added);
    unacknowledged.release(ofMessages);
    sending.soon();
    return added.sent();
  }

  private void send() {
    unacknowledged.drainPermits();
    int sent = 0;
    do {
      sent += sendSome();
    } while (waiting.stream().mapToInt(Reporter::size).sum() >= MESSAGE);
    long rest = Math.min(sent * REST_PER_REPORT.toNanos(), LONGEST_REST.toNanos());
    try {
      // It ends early, or a shard would run out of the messages that the broker lends it.
      unacknowledged.tryAcquire(Broker.PREFETCH / 3, rest, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw Outage.stopping(e);
    }
    if (!waiting.isEmpty()) {
      sending.soon();
    }
  }

  private int sendSome() {
    List<Report> reports = new ArrayList<>();
    int taken = 0;
    int size = 0;
    for (var line = waiting.iterator(); size < MESSAGE && line.hasNext(); taken++) {
      Waiting next = line.next();
      reports.addAll(next.reports());
      size += size(next);
    }
    broker.report(reports);
    for (int i = 0; i < taken; i++) {
      waiting.remove().sent().complete(null);
    }
    return reports.size();
  }

  private static int size(Waiting some) {
    return some.reports().stream()
        .mapToInt(report -> report instanceof Report.Outcome it ? 1 + it.errors().size() : 1)
        .sum();
  }
}
