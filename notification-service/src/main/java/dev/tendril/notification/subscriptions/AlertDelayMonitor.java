package dev.tendril.notification.subscriptions;

import static java.util.stream.Collectors.toMap;

import dev.tendril.model.VerdictUpdate;
import dev.tendril.model.WatchdogVerdictReport;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.clients.QueryServiceClient;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Tracks whether alerts are delayed, which makes the stored verdicts (warning, unknown or clear)
 * unreliable. Alerts count as delayed unless, in the last five seconds, query-service reported no
 * delay, the verdicts in its report were stored, and the broker was connected.
 */
@Component
public final class AlertDelayMonitor {
  private static final long LEASE_NANOS = Duration.ofSeconds(5).toNanos();

  /** {@code stalled}: all alerts are delayed. {@code held}: ids of other delayed subscriptions. */
  public record DelayStatus(boolean stalled, Set<String> held) {
    public boolean delays(UUID subscription) {
      return stalled || held.contains(subscription.toString());
    }
  }

  private record HealthLease(long until, Set<String> held) {}

  private final QueryServiceClient query;
  private final BrokerClient broker;
  private final VerdictWriter verdicts;
  private volatile HealthLease lease = new HealthLease(System.nanoTime(), Set.of());
  private Map<String, Long> toConfirm = Map.of();

  AlertDelayMonitor(QueryServiceClient query, BrokerClient broker, VerdictWriter verdicts) {
    this.query = query;
    this.broker = broker;
    this.verdicts = verdicts;
  }

  public DelayStatus now() {
    HealthLease now = lease;
    return new DelayStatus(System.nanoTime() - now.until() >= 0, now.held());
  }

  @Scheduled(fixedDelay = 500)
  void poll() {
    try {
      WatchdogVerdictReport report;
      do {
        long asked = System.nanoTime();
        report = query.verdictReport(new WatchdogVerdictReport.Request(toConfirm));
        verdicts.storeAndWake(report.verdicts());
        toConfirm =
            report.verdicts().stream()
                .collect(toMap(VerdictUpdate::subscription, VerdictUpdate::revision));
        long until =
            report.stalled() ? asked : broker.connected() ? asked + LEASE_NANOS : lease.until();
        lease = new HealthLease(until, report.held());
      } while (report.more());
    } catch (OutageException expected) {
      // Nothing to do: without a report for five seconds, alerts count as delayed.
    }
  }
}
