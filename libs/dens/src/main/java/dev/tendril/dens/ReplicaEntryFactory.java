package dev.tendril.dens;

import dev.tendril.dens.state.AuditStamp;
import dev.tendril.dens.state.DeliveryState;
import dev.tendril.dens.state.LateAckEntry;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.NotificationEntry.Addressee;
import dev.tendril.dens.state.ReplicaEntryId;
import dev.tendril.dens.state.ReplicatedEntrySet;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.dens.state.SubscriptionOptions;
import dev.tendril.dens.storage.NotificationPriority;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Creates this node's subscription and notification entries, with ids and sequence numbers. */
final class ReplicaEntryFactory {
  private static final String SEQUENCE = "sequence";

  private final ReplicaStore store;
  private final InstantSource wall;
  private final RandomGenerator random;
  private final Map<UUID, ReplicaEntryId> lastIssued = new HashMap<>();
  private final Map<UUID, ReplicaEntryId> lastHeard = new HashMap<>();
  private ReplicaEntryId next;
  private long sequence;

  ReplicaEntryFactory(ReplicaStore store, InstantSource wall, RandomGenerator random) {
    this.store = store;
    this.wall = wall;
    this.random = random;
    next = ReplicaEntryId.first(random);

    // Start from the time of day, so sequence numbers rise even if the disk was lost.
    sequence = Math.max(wall.millis(), store.number(SEQUENCE));
  }

  SubscriptionEntry subscription(
      WatchRequest watch, SubscriptionOptions options, ReplicatedEntrySet ledger) {
    byte[] seed = new byte[16];
    random.nextBytes(seed);
    long purge = ledger.lastPurge(Stream.of(watch.reader().owner()));
    return SubscriptionEntry.of(
        dot(), UUID.nameUUIDFromBytes(seed), wall.instant(), watch, options, purge);
  }

  LateAckEntry lateAck(
      SubscriptionEntry to, List<String> ids, AuditStamp by, ReplicatedEntrySet ledger) {
    return new LateAckEntry(
        dot(), Addressee.of(to), ids, by, ledger.lastPurge(Stream.of(to.owner())));
  }

  void publish(String node, List<Match> matches, ReplicaContents contents) {
    ReplicatedEntrySet ledger = contents.ledger;
    Set<UUID> ended = new HashSet<>();
    for (Match match : matches) {
      SubscriptionEntry to = contents.index.subscription(UUID.fromString(match.subscription()));
      if (to != null && to.live() && !ended.contains(to.id())) {
        ledger.add(notification(node, to, match, ledger));
        if (to.options().once() && match.kind() == Kind.ENTER) {
          ended.add(to.id());
          ledger.add(to.end(new AuditStamp(wall.instant(), SubscriptionOptions.WARNED_ONCE, null)));
        }
      }
    }
    store.number(SEQUENCE, sequence);
  }

  private NotificationEntry notification(
      String node, SubscriptionEntry to, Match found, ReplicatedEntrySet ledger) {
    ReplicaEntryId dot = dot();
    List<ReplicaEntryId> after =
        Stream.of(lastIssued.put(to.id(), dot), lastHeard.remove(to.id()))
            .filter(Objects::nonNull)
            .toList();
    Stream<String> about =
        Stream.concat(Stream.of(to.owner()), found.involved().stream().map(ApiCaller::ownerOf));
    return new NotificationEntry(
        dot,
        NotificationEntry.id(to.id(), dot),
        Addressee.of(to),
        node,
        numbered(found, ++sequence),
        NotificationPriority.of(found.row(), to.options().priority()),
        after,
        ledger.lastPurge(about),
        DeliveryState.NONE);
  }

  void heard(NotificationEntry notification) {
    lastHeard.put(notification.to().id(), notification.dot());
  }

  void forget(UUID subscription) {
    lastIssued.remove(subscription);
    lastHeard.remove(subscription);
  }

  private ReplicaEntryId dot() {
    ReplicaEntryId dot = next;
    next = dot.next();
    return dot;
  }

  private static Match numbered(Match match, long sequence) {
    return new Match(
        match.subscription(),
        sequence,
        match.kind(),
        match.reason(),
        match.message(),
        match.time(),
        match.subjects(),
        match.involved(),
        match.key(),
        match.row(),
        match.version(),
        match.params());
  }
}
