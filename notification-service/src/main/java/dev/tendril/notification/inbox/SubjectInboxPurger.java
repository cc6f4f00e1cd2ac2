package dev.tendril.notification.inbox;

import dev.tendril.dens.state.DeliveryState.RemovalReason;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.HubComponent;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.Purge;
import dev.tendril.model.events.Revocation;
import dev.tendril.notification.subscriptions.InboxChangeNotifier;
import dev.tendril.notification.subscriptions.SubscriptionRepository;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.DeadLetterRepository;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Deletes a purged subject's subscriptions and waiting notifications at once, and its past ones in
 * the background, then reports the purge done. Other subscribers' waiting all-clear notifications
 * (exits) keep the subject's id until delivered, because their alarms would otherwise never end.
 */
@Component
public final class SubjectInboxPurger {
  private static final int CHUNK_SIZE = 5_000;

  /** Published when a subject is purged, possibly twice. {@code number} rises with each purge. */
  public record SubjectPurged(String owner, long number) {}

  private record PurgeJob(String reception, @Nullable String owner, long last) {}

  private final JdbcClient db;
  private final TransactionTemplate transactions;
  private final SubscriptionRepository subscriptions;
  private final InboxEvictor evictor;
  private final DeadLetterRepository deadLetters;
  private final InboxChangeNotifier notifier;
  private final BrokerClient broker;
  private final ApplicationEventPublisher events;
  private final PeriodicTask deleting;

  SubjectInboxPurger(
      JdbcClient db,
      TransactionTemplate transactions,
      SubscriptionRepository subscriptions,
      InboxEvictor evictor,
      DeadLetterRepository deadLetters,
      InboxChangeNotifier notifier,
      BrokerClient broker,
      ApplicationEventPublisher events,
      PeriodicTaskScheduler scheduler) {
    this.db = db;
    this.transactions = transactions;
    this.subscriptions = subscriptions;
    this.evictor = evictor;
    this.deadLetters = deadLetters;
    this.notifier = notifier;
    this.broker = broker;
    this.events = events;
    deleting = scheduler.every(Duration.ofSeconds(2), "record-purges", this::finishAll);
  }

  @Scheduled(fixedDelay = 1_000)
  void deleteDeliveredExits() {
    db.sql("DELETE FROM notifications WHERE purged AND NOT waiting").update();
  }

  void apply(Purge purge) {
    SubjectId subject = purge.subject();
    String owner = ApiCaller.ownerOf(subject);
    List<UUID> hers = subscriptions.ownedBy(owner);
    // No notification is stored meanwhile: this runs on the only consumer that stores matches.
    List<UUID> touched = new ArrayList<>(hers);
    String waiting =
        "SELECT DISTINCT subscription FROM notifications WHERE about @> ARRAY[?::text] AND waiting";
    touched.addAll(db.sql(waiting).param(owner).query(UUID.class).list());
    transactions.executeWithoutResult(
        status -> {
          subscriptions.lock(touched);
          subscriptions.delete(hers);
          forget(owner);
        });
    notifier.wake(touched);
    // Wait for an import of erasures that began before the purge. It holds this row.
    db.sql("SELECT serial FROM erasure_cursor FOR SHARE").query(Long.class).single();
    db.sql("DELETE FROM erased_spans WHERE subject = ?").param(owner).update();
    deadLetters.scrub(Matches.class, message -> without(subject, message));
    deadLetters.scrub(
        Revocation.class, letter -> Optional.of(letter).filter(it -> !it.owner().equals(owner)));
    // Queue the deletion of past notifications. Later ones are about a new subject of that name.
    db.sql(
            """
            INSERT INTO record_purges
            VALUES (?, ?, nextval(pg_get_serial_sequence('notifications', 'serial')))
            ON CONFLICT DO NOTHING
            """)
        .params(purge.reception(), owner)
        .update();
    deleting.wakeUp();
  }

  /** Removes the subject from inboxes. Skips the long history, since new alerts wait for this. */
  private void forget(String owner) {
    String exceptExits =
        "SELECT id FROM notifications WHERE about @> ARRAY[?::text] AND waiting AND kind <> 'exit'";
    evictor.remove(
        db.sql(exceptExits).param(owner).query(String.class).list(), RemovalReason.PURGED);
    db.sql(
            """
            UPDATE notifications SET purged = true, reason = 'removed', row_json = NULL, params = NULL
            WHERE about @> ARRAY[?::text] AND waiting
            """)
        .param(owner)
        .update();
  }

  private void finishAll() {
    var jobs = db.sql("SELECT reception, owner, last FROM record_purges ORDER BY last");
    FailureTolerantLoop.forEach(jobs.query(PurgeJob.class).list(), this::finish);
  }

  private void finish(PurgeJob job) {
    String owner = job.owner();
    if (owner != null) {
      events.publishEvent(new SubjectPurged(owner, job.last()));
      String delete =
          """
          DELETE FROM notifications WHERE id IN (
            SELECT id FROM notifications
            WHERE about @> ARRAY[?::text] AND NOT waiting AND serial < ? LIMIT ?)
          """;
      while (db.sql(delete).params(owner, job.last(), CHUNK_SIZE).update() > 0) {
        // One chunk at a time, to keep each transaction short.
      }
      db.sql("UPDATE record_purges SET owner = NULL WHERE reception = ?")
          .param(job.reception())
          .update();
    }
    broker.report(List.of(Purge.done(job.reception(), HubComponent.NOTIFICATION)));
    db.sql("DELETE FROM record_purges WHERE reception = ?").param(job.reception()).update();
  }

  private static Optional<Matches> without(SubjectId subject, Matches message) {
    List<Match> others =
        message.matches().stream().filter(match -> !match.involved().contains(subject)).toList();
    Purge purge = message.purge();
    Purge another = purge == null || purge.subject().equals(subject) ? null : purge;
    return others.isEmpty() && another == null
        ? Optional.empty()
        : Optional.of(new Matches(message.node(), others, another));
  }
}
