package dev.tendril.view.purges;

import dev.tendril.history.LifelogReader;
import dev.tendril.model.HubComponent;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.model.events.Purge;
import dev.tendril.platform.ConditionPoller;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.DeadLetterRepository;
import dev.tendril.view.maintenance.ViewUpdateThreadRunner;
import dev.tendril.view.pushes.ViewWebhookOutbox;
import dev.tendril.view.receptions.ReceptionRedactor;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Removes a purged (permanently deleted) subject from this service's tables, and reports that. */
@Component
final class ViewPurgeListener {
  private final LifelogReader log;
  private final ViewUpdateThreadRunner followers;
  private final ViewWebhookOutbox outbox;
  private final ReceptionRedactor redactor;
  private final DeadLetterRepository deadLetters;
  private final BrokerClient broker;

  ViewPurgeListener(
      LifelogReader log,
      ViewUpdateThreadRunner followers,
      ViewWebhookOutbox outbox,
      ReceptionRedactor redactor,
      DeadLetterRepository deadLetters,
      BrokerClient broker) {
    this.log = log;
    this.followers = followers;
    this.outbox = outbox;
    this.redactor = redactor;
    this.deadLetters = deadLetters;
    this.broker = broker;
  }

  @Bean
  Consumer<List<Purge>> purges() {
    return purges -> purges.forEach(this::forget);
  }

  private void forget(Purge purge) {
    SubjectId subject = purge.subject();
    List<String> lineage =
        log.catalog().lineage(subject.type()).stream().map(SubjectType::name).toList();
    redactor.forget(subject, lineage.stream().map(NameRules::fold).toList(), purge.at());
    // Each view drops the subject when it reaches the purge in the change log.
    if (!ConditionPoller.await(
        Duration.ofSeconds(10), () -> followers.lowest() >= purge.number())) {
      throw new OutageException("A view has yet to reach a purge.");
    }
    lineage.stream().findFirst().ifPresent(outbox::withdraw);
    deadLetters.scrub(
        Purge.class, old -> Optional.of(old).filter(other -> !other.subject().equals(subject)));
    broker.report(List.of(purge.doneBy(HubComponent.VIEW)));
  }
}
