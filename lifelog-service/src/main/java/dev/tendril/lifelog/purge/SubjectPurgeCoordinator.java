package dev.tendril.lifelog.purge;

import static dev.tendril.lifelog.journal.PurgeTombstone.fingerprint;

import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.ChangeLogConsumerTracker;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.HubComponent;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.Purge;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import dev.tendril.platform.clients.GatewayServiceClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Purges (permanently deletes) a subject. One short commit hides the subject. The remaining steps
 * run in the background and are idempotent, so any instance can finish them after a crash.
 */
@Component
final class SubjectPurgeCoordinator {
  /** {@code subject} is the subject's primary key, or 0 if it had no row. */
  private record PendingPurge(String reception, long subject, @Nullable Purge purge) {}

  private final LifelogWriter lifelog;
  private final ChangeLogConsumerTracker followers;
  private final PurgedDataCleaner cleaner;
  private final JdbcClient db;
  private final BrokerClient broker;
  private final GatewayServiceClient gateway;
  private final PeriodicTask notifying;
  private final PeriodicTask finishing;

  SubjectPurgeCoordinator(
      LifelogWriter lifelog,
      ChangeLogConsumerTracker followers,
      PurgedDataCleaner cleaner,
      JdbcClient db,
      BrokerClient broker,
      GatewayServiceClient gateway,
      PeriodicTaskScheduler scheduler) {
    this.lifelog = lifelog;
    this.followers = followers;
    this.cleaner = cleaner;
    this.db = db;
    this.broker = broker;
    this.gateway = gateway;
    // Two separate tasks, so a long deletion cannot delay revoking another subject's keys.
    notifying =
        scheduler.every(
            Duration.ofSeconds(2),
            "purge-telling",
            () -> FailureTolerantLoop.forEach(pending(false), this::notifyServices));
    finishing =
        scheduler.every(
            Duration.ofSeconds(1),
            "purge-finishing",
            () -> FailureTolerantLoop.forEach(pending(true), this::finish));
  }

  void begin(String reception, SubjectId id) {
    lifelog.write(
        tx -> {
          Optional<CachedSubject> subject = tx.subjects().find(id);
          long key = subject.map(CachedSubject::key).orElse(0L);
          tx.tombstones().create(id, tx.now(), datedAfter(key, tx.now()));
          subject.ifPresent(tx.subjects()::delete);
          tx.log(new LifelogChange.Purged(id));
          Purge purge = new Purge(reception, id, tx.number(), tx.now());
          return db.sql("INSERT INTO purges (reception, subject, purge) VALUES (?, ?, ?::jsonb)")
              .params(reception, key, JsonMappers.TEXT.writeValueAsString(purge))
              .update();
        });
    notifying.wakeUp();
  }

  private long[] datedAfter(long subject, Instant time) {
    List<Long> fingerprints =
        db.sql("SELECT time, identity FROM readings WHERE subject = ? AND time > ?")
            .params(subject, JdbcColumnConverter.timestamp(time))
            .query(
                (row, i) ->
                    fingerprint(JdbcColumnConverter.instant(row, "time"), row.getLong("identity")))
            .list();
    return fingerprints.stream().mapToLong(Long::longValue).toArray();
  }

  private List<PendingPurge> pending(boolean told) {
    return db.sql("SELECT * FROM purges WHERE told = ? ORDER BY reception")
        .param(told)
        .query(
            (row, index) -> {
              String purge = row.getString("purge");
              return new PendingPurge(
                  row.getString("reception"),
                  row.getLong("subject"),
                  purge == null ? null : JsonMappers.TEXT.readValue(purge, Purge.class));
            })
        .list();
  }

  private void notifyServices(PendingPurge pending) {
    Purge purge = Objects.requireNonNull(pending.purge());
    gateway.purgeOwner(ApiCaller.ownerOf(purge.subject()));
    lifelog.write(tx -> tx.tombstones().close(purge.subject(), purge.at(), tx.now()));
    // notification-service gets the purge from query-service, after the subject's last alerts.
    for (HubComponent holder :
        List.of(HubComponent.FILTER, HubComponent.VIEW, HubComponent.QUERY)) {
      broker.send(BrokerDestinations.purges(holder), purge);
    }
    db.sql("UPDATE purges SET told = true WHERE reception = ?").param(purge.reception()).update();
    finishing.wakeUp();
  }

  private void finish(PendingPurge pending) {
    Purge purge = pending.purge();
    if (purge != null) {
      cleaner.deleteReadings(pending.subject());
      // scrub() removes the purge's own change log entry, so wait until all consumers have read it.
      if (followers.stored() < purge.number()) {
        return;
      }
      cleaner.scrub(pending.subject(), purge);
      db.sql("UPDATE purges SET purge = NULL WHERE reception = ?")
          .param(pending.reception())
          .update();
    }
    broker.report(
        List.of(
            Purge.done(pending.reception(), HubComponent.GATEWAY),
            Purge.done(pending.reception(), HubComponent.LIFELOG)));
    db.sql("DELETE FROM purges WHERE reception = ?").param(pending.reception()).update();
  }
}
