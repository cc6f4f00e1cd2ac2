package dev.tendril.lifelog.purge;

import static dev.tendril.lifelog.journal.PurgeTombstone.fingerprint;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.Segment;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.lifelog.journal.PurgeTombstone;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.HubComponent;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.Purge;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import dev.tendril.platform.clients.GatewayServiceClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Purges (permanently deletes) a subject. One short commit hides the subject. The remaining steps
 * run in the background and are idempotent, so any instance can finish them after a crash.
 */
@Component
final class SubjectPurgeCoordinator {
  private record PendingPurge(String reception, @Nullable Purge purge) {}

  private final LifelogWriter lifelog;
  private final LifelogReader history;
  private final PurgedDataCleaner cleaner;
  private final JdbcClient db;
  private final BrokerClient broker;
  private final GatewayServiceClient gateway;
  private final PeriodicTask notifying;
  private final PeriodicTask finishing;

  SubjectPurgeCoordinator(
      LifelogWriter lifelog,
      LifelogReader history,
      PurgedDataCleaner cleaner,
      JdbcClient db,
      BrokerClient broker,
      GatewayServiceClient gateway,
      PeriodicTaskScheduler scheduler) {
    this.lifelog = lifelog;
    this.history = history;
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
          createTombstone(tx, id, subject.map(CachedSubject::latest).orElse(Long.MIN_VALUE));
          subject.ifPresent(known -> hide(tx, known));
          tx.log(new LifelogChange.Purged(id));
          Purge purge = new Purge(reception, id, tx.number(), tx.now());
          return db.sql("INSERT INTO purges (reception, purge) VALUES (?, ?::jsonb)")
              .params(reception, JsonMappers.TEXT.writeValueAsString(purge))
              .update();
        });
    notifying.wakeUp();
  }

  /** Deletes the subject's rows, and hides its readings until compaction removes them. */
  private void hide(LifelogTransaction tx, CachedSubject subject) {
    tx.subjects().delete(subject);
    db.sql(
            "INSERT INTO deletions (type, id, arrived_before, earliest, latest) VALUES (?, ?, ?, ?, ?)")
        .params(subject.id().type(), subject.id().id(), ChangeSet.arrival(tx.number(), 0))
        .params(subject.earliest(), subject.latest())
        .update();
  }

  /**
   * If a segment with future-dated readings cannot be read, the compactor completes the tombstone
   * before it removes them.
   *
   * @param latest the time of the subject's last reading, in microseconds
   */
  private void createTombstone(LifelogTransaction tx, SubjectId id, long latest) {
    LongStream.Builder ahead = LongStream.builder();
    List<Segment> unread = new ArrayList<>();
    // Most subjects have none, and their purge can then begin without reading any history.
    if (latest > EpochMicros.of(tx.now())) {
      history
          .joined()
          .readings()
          .forEach(
              PurgeTombstone.datedAhead(id, tx.now()),
              each -> ahead.add(fingerprint(each.time(), each.identity())),
              unread::add);
    }
    tx.tombstones().create(id, tx.now(), ahead.build().toArray());
    if (!unread.isEmpty()) {
      tx.tombstones().markUnread(id, EpochMicros.toInstant(latest));
    }
  }

  private List<PendingPurge> pending(boolean told) {
    return db.sql("SELECT * FROM purges WHERE told = ? ORDER BY reception")
        .param(told)
        .query(
            (row, index) -> {
              String purge = row.getString("purge");
              return new PendingPurge(
                  row.getString("reception"),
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
      if (!cleaner.remove(purge)) {
        return;
      }
      lifelog.write(tx -> tx.tombstones().markRead(purge.subject(), purge.at()));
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
