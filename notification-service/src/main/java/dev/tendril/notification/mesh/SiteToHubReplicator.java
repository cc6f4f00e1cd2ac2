package dev.tendril.notification.mesh;

import dev.tendril.dens.state.AuditStamp;
import dev.tendril.dens.state.DeliveryState;
import dev.tendril.dens.state.DeliveryState.RemovalReason;
import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.dens.state.LateAckEntry;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.PublishedTypesEntry;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.dens.state.ReplicaEntry.NodeIssued;
import dev.tendril.dens.state.ReplicatedEntrySet;
import dev.tendril.dens.state.ReplicatedEntrySet.EntryChange;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.KeyRole;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Matches;
import dev.tendril.notification.inbox.AgentNotificationWriter;
import dev.tendril.notification.inbox.AgentNotificationWriter.NotificationUpdate;
import dev.tendril.notification.inbox.ErasedValueRedactor;
import dev.tendril.notification.subscriptions.AgentHeartbeatMonitor;
import dev.tendril.notification.subscriptions.InboxChangeNotifier;
import dev.tendril.notification.subscriptions.SubscriptionRepository;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;

/**
 * Applies an agent's entries to the hub's subscriptions and notifications. An agent may act only
 * for its own site's API keys, within their current grants. A refused entry gets a tombstone, so
 * the agents delete it too and the replicas still converge.
 */
@Component
final class SiteToHubReplicator {
  private final SiteReplicaRepository replicas;
  private final SubscriptionRepository subscriptions;
  private final AgentNotificationWriter intake;
  private final ErasedValueRedactor redactor;
  private final AgentHeartbeatMonitor heartbeats;
  private final InboxChangeNotifier notifier;
  private final Clock clock;
  private final Counter refused;

  SiteToHubReplicator(
      SiteReplicaRepository replicas,
      SubscriptionRepository subscriptions,
      AgentNotificationWriter intake,
      ErasedValueRedactor redactor,
      AgentHeartbeatMonitor heartbeats,
      InboxChangeNotifier notifier,
      Clock clock,
      MeterRegistry meters) {
    this.replicas = replicas;
    this.subscriptions = subscriptions;
    this.intake = intake;
    this.redactor = redactor;
    this.heartbeats = heartbeats;
    this.notifier = notifier;
    this.clock = clock;
    refused = meters.counter("tendril.mesh.refused");
  }

  void run(SiteApiKeys keys, List<ReplicaEntry> entries) {
    Set<UUID> touched = new HashSet<>();
    replicas.change(keys.site(), ledger -> take(keys, entries, ledger, touched));
    subscriptions.emptyIfDeleted(touched);
    notifier.wake(touched);
  }

  /** Adds the inboxes that may have changed to {@code touched}. */
  private void take(
      SiteApiKeys keys, List<ReplicaEntry> entries, ReplicatedEntrySet ledger, Set<UUID> touched) {
    entries.forEach(entry -> subscriptionOf(entry).ifPresent(touched::add));
    Map<UUID, String> sites = new HashMap<>(subscriptions.lockAndGetSites(touched));
    for (ReplicaEntry entry : entries) {
      if (!(entry instanceof NodeIssued issued) || ledger.knows(issued.dot())) {
        ledger.add(entry);
      } else if (!(entry instanceof NotificationEntry it) || ledger.knows(it.to().dot())) {
        // A notification whose subscription has not arrived is skipped; a later merge resends it.
        if (admit(keys, issued, sites, ledger)) {
          ledger.add(entry);
        } else {
          ledger.discard(List.of(issued.dot()));
          refused.increment();
        }
      }
    }
    List<EntryChange> changes = ledger.flush();
    takeNotifications(keys, changes, sites);
    for (EntryChange change : changes) {
      if (change.after() instanceof PublishedTypesEntry advert) {
        heartbeats.advertise(keys.site(), advert.node(), !advert.types().isEmpty());
      } else if (change.after() instanceof ErasedTimesEntry rows) {
        redactor.redactAgentRows(keys.site(), rows);
      } else if (change.after() instanceof SubscriptionEntry now
          && keys.site().equals(sites.get(now.id()))) {
        applyEnding(keys, (SubscriptionEntry) change.before(), now, ledger);
      } else if (change.after() == null
          && change.before() instanceof SubscriptionEntry folded
          && !folded.over()
          && keys.site()
              .equals(subscriptions.lockAndGetSites(List.of(folded.id())).get(folded.id()))) {
        // Agents deleted the subscription anonymously. Restore a locked (admin-only) one.
        touched.add(folded.id());
        if (folded.options().locked()) {
          subscriptions.shareAgain(folded.id());
        } else {
          subscriptions.deleteKeepingInboxes(List.of(folded.id()));
        }
      }
    }
  }

  private boolean admit(
      SiteApiKeys keys, NodeIssued entry, Map<UUID, String> sites, ReplicatedEntrySet ledger) {
    if (entry instanceof NotificationEntry it) {
      return keys.byOwner().containsKey(it.to().owner())
          && keys.site().equals(sites.getOrDefault(it.to().id(), keys.site()))
          && !it.node().equals(Matches.HUB)
          && it.id().equals(NotificationEntry.id(it.to().id(), it.dot()))
          && Stream.of(it.match().row(), it.match().params())
              .allMatch(SiteToHubReplicator::isObjectOrNull);
    }
    if (entry instanceof LateAckEntry ack) {
      return keys.authorOf(ack.by(), ack.to().owner()).isPresent();
    }
    SubscriptionEntry subscription = (SubscriptionEntry) entry;
    WatchRequest asked = subscription.watch();
    ApiCaller key = keys.byId().get(asked.caller().id());
    boolean adopted =
        key != null
            && !sites.containsKey(subscription.id())
            && permits(key, subscription)
            && ledger.lastPurge(Stream.of(key.owner())) <= subscription.purge()
            && subscriptions.adopt(subscription, key, keys.site());
    if (adopted) {
      sites.put(subscription.id(), keys.site());
    }
    return adopted;
  }

  /** Whether the key may make this subscription. Query-service later checks the query itself. */
  private static boolean permits(ApiCaller key, SubscriptionEntry subscription) {
    WatchRequest watch = subscription.watch();
    String service = watch.service();
    return key.role() != KeyRole.ISSUER
        && key.owner().equals(subscription.owner())
        && Objects.equals(key.subject(), watch.self())
        && (key.admin() || !subscription.options().locked())
        && (service == null ? watch.query() != null : watch.query() == null && key.mayUse(service));
  }

  private void takeNotifications(
      SiteApiKeys keys, List<EntryChange> changes, Map<UUID, String> sites) {
    List<NotificationUpdate> reports = new ArrayList<>();
    for (EntryChange change : changes) {
      if (change.after() instanceof NotificationEntry now
          && keys.site().equals(sites.getOrDefault(now.to().id(), keys.site()))) {
        NotificationEntry before = (NotificationEntry) change.before();
        DeliveryState known = before == null ? DeliveryState.NONE : before.fate();
        String to = now.to().owner();
        ApiCaller acknowledger = author(keys, to, now.fate().acknowledged(), known.acknowledged());
        ApiCaller receiver = author(keys, to, now.fate().received(), known.received());
        ApiCaller owner = before == null ? keys.byOwner().get(to) : null;
        reports.add(new NotificationUpdate(now, owner, acknowledger, receiver));
      } else if (change.after() == null && change.before() instanceof NotificationEntry folded) {
        // Agents deleted the notification before the hub learned why: record an eviction.
        subscriptions.lock(List.of(folded.to().id()));
        var forgotten = DeliveryState.removedAs(RemovalReason.LIMIT, clock.instant());
        reports.add(new NotificationUpdate(folded.with(forgotten), null, null, null));
      }
    }
    intake.store(keys.site(), reports);
    for (EntryChange change : changes) {
      if (change.after() instanceof LateAckEntry ack) {
        keys.authorOf(ack.by(), ack.to().owner())
            .ifPresent(key -> intake.store(keys.site(), ack, key));
      }
    }
  }

  /** The API key behind an acknowledgement or receipt; null if already known or not permitted. */
  private @Nullable ApiCaller author(
      SiteApiKeys keys, String owner, @Nullable AuditStamp mark, @Nullable AuditStamp known) {
    if (mark == null || mark.equals(known)) {
      return null;
    }
    ApiCaller key = keys.authorOf(mark, owner).orElse(null);
    refused.increment(key == null ? 1 : 0);
    return key;
  }

  private void applyEnding(
      SiteApiKeys keys,
      @Nullable SubscriptionEntry before,
      SubscriptionEntry now,
      ReplicatedEntrySet ledger) {
    AuditStamp deleted = now.deleted();
    if (deleted != null && (before == null || before.deleted() == null)) {
      if (keys.authorOf(deleted, now.owner())
          .filter(key -> key.admin() || !now.options().locked())
          .isPresent()) {
        subscriptions.deleteKeepingInboxes(List.of(now.id()));
      } else {
        // The unsubscribe is refused, so give the subscription back to the site's agents.
        refused.increment();
        ledger.discard(List.of(now.dot()));
        subscriptions.shareAgain(now.id());
      }
    } else if (now.ended() != null && now.options().once()) {
      // Only a warn-once subscription may be ended by an agent; the hub decides other endings.
      subscriptions.end(now.id(), now.ended().label());
    }
  }

  private static Optional<UUID> subscriptionOf(ReplicaEntry entry) {
    if (entry instanceof NotificationEntry notification) {
      return Optional.of(notification.to().id());
    }
    if (entry instanceof LateAckEntry ack) {
      return Optional.of(ack.to().id());
    }
    return entry instanceof SubscriptionEntry it ? Optional.of(it.id()) : Optional.empty();
  }

  /** Validated because the text is embedded in responses as raw JSON. */
  private static boolean isObjectOrNull(@Nullable String json) {
    try {
      return json == null || JsonMappers.TEXT.readTree(json).isObject();
    } catch (JacksonException e) {
      return false;
    }
  }
}
