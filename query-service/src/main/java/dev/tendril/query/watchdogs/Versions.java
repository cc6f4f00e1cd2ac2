package dev.tendril.query.watchdogs;

import dev.tendril.platform.Patience;
import dev.tendril.query.services.ServiceChanged;
import java.time.Duration;
import java.util.Map;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Holds the PUT or DELETE of a service until its subscribers have been moved over. */
@Component
final class Versions {
  private final Leases leases;
  private final Kennel kennel;

  Versions(Leases leases, Kennel kennel) {
    this.leases = leases;
    this.kennel = kennel;
  }

  /** A watchdog that is far behind is not waited for; it moves when it gets there. */
  @EventListener
  void moveSubscribers(ServiceChanged changed) {
    Map<String, Long> asked = leases.askAbout(changed.name());
    if (!asked.isEmpty()) {
      kennel.nudge();
      Patience.await(Duration.ofSeconds(8), () -> leases.answered(asked));
    }
  }
}
