package dev.tendril.lifelog.intake;

import dev.tendril.model.events.ReceptionReport;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.broker.BrokerClient;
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
 * Batches the reports on uploads' outcomes, so that no queue consumer waits for the broker's
 * confirm. Under load it pauses longer between messages, to leave capacity for alerts.
 */
@Component
final class ReceptionReportBatcher {
  private static final Duration PAUSE_PER_REPORT = Duration.ofMillis(2);

  /** An alert that the same readings raise gets the cores and the disk first, for this long. */
  private static final Duration MIN_PAUSE = Duration.ofMillis(10);

  private static final Duration MAX_PAUSE = Duration.ofMillis(100);

  /** A message is closed at about this many reports and errors. */
  private static final int MESSAGE_SIZE = 1_000;

  private record PendingReports(List<ReceptionReport> reports, CompletableFuture<Void> sent) {}

  private final BrokerClient broker;
  private final Queue<PendingReports> waiting = new ConcurrentLinkedQueue<>();
  private final Semaphore unacknowledged = new Semaphore(0);
  private final PeriodicTask sending;
  private long pauseUntil = System.nanoTime();

  ReceptionReportBatcher(BrokerClient broker, PeriodicTaskScheduler scheduler) {
    this.broker = broker;
    sending = scheduler.every(Duration.ofSeconds(1), "reports", this::send);
  }

  /** The future completes when the broker has confirmed the reports, even after a long outage. */
  CompletableFuture<Void> report(List<ReceptionReport> reports, int ofMessages) {
    PendingReports added = new PendingReports(reports, new CompletableFuture<>());
    waiting.add(added);
    unacknowledged.release(ofMessages);
    sending.wakeUp();
    return added.sent();
  }

  private void send() {
    if (waiting.isEmpty()) {
      return;
    }
    pause();
    unacknowledged.drainPermits();
    int sent = 0;
    do {
      sent += sendSome();
    } while (waiting.stream().mapToInt(ReceptionReportBatcher::size).sum() >= MESSAGE_SIZE);
    pauseUntil =
        System.nanoTime() + Math.min(sent * PAUSE_PER_REPORT.toNanos(), MAX_PAUSE.toNanos());
    if (!waiting.isEmpty()) {
      sending.wakeUp();
    }
  }

  /** Ends early once many input messages await these reports: consumers would soon stall. */
  private void pause() {
    long nanos = Math.max(MIN_PAUSE.toNanos(), pauseUntil - System.nanoTime());
    try {
      unacknowledged.tryAcquire(BrokerClient.PREFETCH / 3, nanos, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw OutageException.stopping(e);
    }
  }

  private int sendSome() {
    List<ReceptionReport> reports = new ArrayList<>();
    int taken = 0;
    int size = 0;
    for (var line = waiting.iterator(); size < MESSAGE_SIZE && line.hasNext(); taken++) {
      PendingReports next = line.next();
      reports.addAll(next.reports());
      size += size(next);
    }
    broker.report(reports);
    for (int i = 0; i < taken; i++) {
      waiting.remove().sent().complete(null);
    }
    return reports.size();
  }

  private static int size(PendingReports some) {
    return some.reports().stream()
        .mapToInt(
            report -> report instanceof ReceptionReport.Outcome it ? 1 + it.errors().size() : 1)
        .sum();
  }
}
