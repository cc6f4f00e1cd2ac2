package dev.tendril.view.purges;

import dev.tendril.model.Component;
import dev.tendril.model.Names;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Purge;
import dev.tendril.platform.broker.Broker;
import dev.tendril.platform.broker.Channels;
import dev.tendril.platform.broker.DeadLetters;
import dev.tendril.platform.changes.ChangeLog;
import dev.tendril.view.receptions.Redaction;
import java.util.List;
import java.util.Optional;

/** Reports a purge as done here once no table of this service holds the subject. */
@org.springframework.stereotype.Component
final class Purges {
  private final ChangeLog log;
  private final Redaction redaction;
  private final DeadLetters deadLetters;
  private final Broker broker;

  Purges(ChangeLog log, Redaction redaction, DeadLetters deadLetters, Broker broker) {
    this.log = log;
    this.redaction = redaction;
    this.deadLetters = deadLetters;
    this.broker = broker;
    broker.consume(Channels.purges(Component.VIEW), purges -> purges.forEach(this::forget));
  }

  private void forget(Purge purge) {
    SubjectId subject = purge.subject();
    List<String> types =
        log.catalog().lineage(subject.type()).stream()
            .map(type -> Names.fold(type.name()))
            .toList();
    redaction.forget(subject, types);
    deadLetters.scrub(
        Purge.class, old -> Optional.of(old).filter(other -> !other.subject().equals(subject)));
    broker.report(List.of(purge.doneBy(Component.VIEW)));
  }
}
