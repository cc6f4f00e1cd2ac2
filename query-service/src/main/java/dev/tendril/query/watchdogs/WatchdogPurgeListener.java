package dev.tendril.query.watchdogs;

import dev.tendril.model.HubComponent;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Backtest;
import dev.tendril.model.events.Execution;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Purge;
import dev.tendril.platform.ConditionPoller;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import dev.tendril.platform.broker.DeadLetterRepository;
import dev.tendril.query.sensors.AgentPurgeLogRepository;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/**
 * Handles the purge (permanent deletion) of a subject. Waits until all standing queries have
 * dropped the subject and sent their last matches, then forwards the purge after those matches.
 */
@Component
final class WatchdogPurgeListener {
  private final WatchdogRepositories stores;
  private final WatchdogScheduler scheduler;
  private final BrokerClient broker;
  private final DeadLetterRepository deadLetters;
  private final AgentPurgeLogRepository tombstones;

  WatchdogPurgeListener(
      WatchdogRepositories stores,
      WatchdogScheduler scheduler,
      BrokerClient broker,
      DeadLetterRepository deadLetters,
      AgentPurgeLogRepository tombstones) {
    this.tombstones = tombstones;
    this.deadLetters = deadLetters;
    this.stores = stores;
    this.scheduler = scheduler;
    this.broker = broker;
  }

  @Bean
  Consumer<List<Purge>> purges() {
    return purges -> purges.forEach(this::forget);
  }

  private void forget(Purge purge) {
    tombstones.add(purge);
    await(() -> stores.checkpoints().allPast(purge.number()));
    WatchdogSubscriptionRepository watches = stores.watches();
    for (String subscription : watches.concerning(purge.subject(), purge.number())) {
      watches.requestEnd(subscription, "Nothing is being watched: its subject has been purged.");
    }
    scheduler.wakeAll();
    await(() -> watches.concerning(purge.subject(), purge.number()).isEmpty());
    deadLetters.scrub(
        Execution.class,
        execution -> Optional.of(execution).filter(queued -> !names(queued, purge.subject())));
    deadLetters.scrub(
        Backtest.class,
        backtest -> Optional.of(backtest).filter(queued -> !names(queued, purge.subject())));
    long newest = stores.outbox().newest();
    await(() -> stores.outbox().sentUpTo(newest));
    broker.send(BrokerDestinations.MATCHES, Matches.of(purge));
    broker.report(List.of(purge.doneBy(HubComponent.QUERY)));
  }

  private static boolean names(Execution execution, SubjectId subject) {
    return subject.equals(execution.self()) || subject.equals(execution.caller().subject());
  }

  private static boolean names(Backtest backtest, SubjectId subject) {
    WatchRequest request = backtest.request();
    return subject.equals(request.self()) || subject.equals(request.caller().subject());
  }

  /** Throws {@link OutageException} on timeout, so that the purge message is retried. */
  private static void await(BooleanSupplier condition) {
    if (!ConditionPoller.await(Duration.ofSeconds(20), condition)) {
      throw new OutageException("A watchdog has yet to get past the purge.");
    }
  }
}
