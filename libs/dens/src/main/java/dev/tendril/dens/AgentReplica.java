package dev.tendril.dens;

import dev.tendril.dens.ReplicaStore.StoredNotification;
import dev.tendril.dens.merge.HashTreeComparison;
import dev.tendril.dens.merge.MeshMessage;
import dev.tendril.dens.merge.MeshMessage.BranchHashes;
import dev.tendril.dens.merge.MeshMessage.Broadcast;
import dev.tendril.dens.merge.MeshMessage.MergeStep;
import dev.tendril.dens.merge.MeshMessage.MissingEntries;
import dev.tendril.dens.state.AuditStamp;
import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.dens.state.SubscriptionOptions;
import dev.tendril.model.BadInputException;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Matches.Match;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One agent's copy of its site's subscriptions and inboxes. A few agents, the mediators, store
 * every inbox; the highest-ranked of them is the head. This class works with no peers, starts no
 * thread, and gives the same outputs for the same inputs in the same order.
 *
 * <p>Thread-safe. Each call runs in a transaction of the store, or joins the caller's. Peers and
 * listeners are notified only after the commit.
 */
public final class AgentReplica {
  private static final System.Logger LOG = System.getLogger(AgentReplica.class.getName());

  private final ReplicaStore disk;
  private final ReplicaStateMachine node;
  private final InstantSource wall;
  private final AtomicLong malformed = new AtomicLong();

  /** Ids come from {@code random}, so outside a simulation it must be a {@code SecureRandom}. */
  public AgentReplica(
      String name,
      ReplicaSettings settings,
      ReplicaStore disk,
      WallAndMonotonicClocks clocks,
      RandomGenerator random) {
    this.disk = disk;
    node = disk.atomically(() -> new ReplicaStateMachine(name, settings, disk, clocks, random));
    wall = clocks.wall();
  }

  public void listen(ReplicaListener listener) {
    node.listeners.add(listener);
  }

  // Called by the subscriptions API.

  /** Throws {@link BadInputException} if the site has too many subscriptions. */
  public SubscriptionEntry subscribe(WatchRequest watch, SubscriptionOptions options) {
    return disk.atomically(
        () -> {
          index().checkRoom();
          SubscriptionEntry subscription = node.issuer.subscription(watch, options, node.ledger());
          node.step(() -> node.ledger().add(subscription));
          return subscription;
        });
  }

  /** Deletes the subscription, noting the API key so that the hub can check its permission. */
  public void unsubscribe(UUID id, String keyId) {
    AuditStamp by = new AuditStamp(wall.instant(), "", keyId);
    step(() -> subscription(id).ifPresent(found -> node.ledger().add(found.delete(by))));
  }

  public Optional<SubscriptionEntry> subscription(UUID id) {
    return disk.atomically(() -> Optional.ofNullable(index().subscription(id)));
  }

  /** All subscriptions of the site, including those made at the hub. */
  public List<SubscriptionEntry> subscriptions() {
    return disk.atomically(() -> List.copyOf(index().subscriptions()));
  }

  /**
   * Reads the notifications after a position (0 for the start). An agent that is not a mediator
   * replicates an inbox only for a while after a read, so a waiting client must read again.
   */
  public InboxReadResult inbox(UUID id, long after, int limit) {
    return disk.atomically(
        () -> {
          boolean behind = node.replicateInbox(id);
          if (behind) {
            tick();
          }
          return node.contents().read(id, after, limit, behind);
        });
  }

  /** A notification's inbox position; 0 if unknown, since repeating is safer than skipping. */
  public long positionOf(UUID subscription, @Nullable String id) {
    return disk.atomically(
        () -> {
          StoredNotification held = id == null ? null : node.contents().find(subscription, id);
          return held == null ? 0 : held.position();
        });
  }

  /**
   * The position at which a stream resumes after this id. The client may have read it at a node
   * with another inbox order, so the position goes back to any undelivered notification.
   */
  public long resumeAfter(UUID subscription, @Nullable String id) {
    return disk.atomically(
        () -> {
          long position = positionOf(subscription, id);
          return position == 0 ? 0 : node.contents().beforeUndelivered(subscription, position);
        });
  }

  /** Records to whom these notifications were first sent. */
  public void delivered(UUID subscription, List<String> ids, String to) {
    AuditStamp sent = new AuditStamp(wall.instant(), to, null);
    step(() -> node.contents().deliver(subscription, ids, sent));
  }

  /** Removes the notifications from the inbox, including those that have yet to arrive here. */
  public void acknowledge(UUID subscription, List<String> ids, String name, String keyId) {
    AuditStamp by = new AuditStamp(wall.instant(), name, keyId);
    step(
        () -> {
          var absent = node.contents().acknowledge(subscription, ids, by, false, node.now());
          SubscriptionEntry to = index().subscription(subscription);
          if (to != null && !absent.isEmpty()) {
            node.ledger().add(node.issuer.lateAck(to, absent, by, node.ledger()));
          }
        });
  }

  /** Records that a device has the notifications. A person may still acknowledge them later. */
  public void receipt(UUID subscription, List<String> ids, String name, String keyId) {
    AuditStamp by = new AuditStamp(wall.instant(), name, keyId);
    step(() -> node.contents().acknowledge(subscription, ids, by, true, node.now()));
  }

  public WatchdogCoverage coverage(UUID id) {
    return disk.atomically(() -> node.installs.coverage(id, index(), node.membership));
  }

  public NetworkPartition reach() {
    return disk.atomically(
        () -> {
          ReachableAgentRanking peers = node.membership;
          return new NetworkPartition(
              peers.self(), peers.members(), peers.chain(), peers.reachesHub());
        });
  }

  // Called by the agent's watchdog host.

  /** Announces the subject types, with supertypes, of which this agent receives readings. */
  public void advertise(Set<String> types) {
    step(() -> node.publishes(types));
  }

  /** Sets the types a subscription reads. Call it on all agents: any may become head mediator. */
  public void needs(UUID id, Set<String> types) {
    step(
        () -> {
          if (index().subscription(id) != null && node.installs.need(id, types)) {
            node.effects().subscriptionsChanged();
          }
        });
  }

  /** The live subscriptions whose watchdogs the head mediator has assigned to this agent. */
  public List<SubscriptionEntry> assigned() {
    return disk.atomically(() -> node.installs.assigned(index()));
  }

  /** Reports the full set of subscriptions whose watchdogs run here. */
  public void installed(Set<UUID> ids) {
    step(() -> node.announcer.runs(ids));
  }

  /** Sets the site's enrolled agents. Only these are reported as unreachable. */
  public void retain(Set<String> agents) {
    step(() -> node.installs.retain(agents));
  }

  /** Stores the matches as numbered notifications, skipping subscriptions that have ended. */
  public void publish(List<Match> matches) {
    step(() -> node.issuer.publish(node.membership.self(), matches, node.contents()));
  }

  /** Sends the bytes to every reachable peer, with no retry. */
  public void broadcast(byte[] payload) {
    Broadcast message = new Broadcast(payload);
    step(() -> node.membership.view().forEach(peer -> node.effects().send(peer, message)));
  }

  /** Sends the bytes to one peer, with no retry. */
  public void send(String to, byte[] payload) {
    step(() -> node.effects().send(to, new Broadcast(payload)));
  }

  /** Whether the subject's readings of this time were erased at the hub. */
  public boolean erased(SubjectId subject, Instant time) {
    return disk.atomically(() -> node.ledger().erased(subject, time));
  }

  /** Replicates the periods in which this agent's notifications may hold erased values. */
  public void eraseRows(List<ErasedTimesEntry> periods) {
    step(() -> periods.forEach(node.ledger()::add));
  }

  public boolean anyErased() {
    return disk.atomically(() -> node.ledger().anyErased());
  }

  // Called by the peer transport.

  /** Switches to another transport, with no peers until {@link #members} is called. */
  public void connect(PeerTransport network) {
    step(() -> node.connect(network));
  }

  /** Sets the agents that are reachable now. */
  public void members(Set<String> members) {
    step(() -> node.setReachable(members));
  }

  /** Handles a peer's message. Malformed bytes are dropped and counted. */
  public void receive(String from, byte[] bytes) {
    try {
      receive(from, MeshMessage.read(bytes));
    } catch (BadInputException e) {
      // Logs only at powers of two, so that a broken peer cannot fill the disk.
      if (Long.bitCount(malformed.incrementAndGet()) == 1) {
        LOG.log(System.Logger.Level.WARNING, "Dropped a message from " + from + ". " + e);
      }
    }
  }

  /** Handles a decoded message, so that simulations can skip serialization. */
  void receive(String from, MeshMessage message) {
    step(() -> node.receive(from, message));
  }

  /** How many messages were dropped as malformed. */
  public long malformed() {
    return malformed.get();
  }

  /** How many finished entries this agent deleted without knowing that the hub had them. */
  public long unrecorded() {
    return disk.atomically(node::unrecorded);
  }

  /** Runs periodic work. Call it several times a second. */
  public void tick() {
    step(() -> {});
  }

  // Called by the agent's hub client.

  public void uplink(boolean reached) {
    step(() -> node.announcer.uplink(reached));
  }

  /** The first message of a merge with the hub. Its hashes change whenever this replica does. */
  public BranchHashes summary() {
    return disk.atomically(
        () -> HashTreeComparison.open(node.ledger(), node.membership.own().holds()));
  }

  /** Applies the hub's merge step, and returns the reply, if one is needed. */
  public Optional<MergeStep> answer(MergeStep step) {
    return disk.atomically(
        () -> {
          if (step instanceof MissingEntries difference) {
            node.step(() -> node.take(difference.entries(), ReplicaStateMachine.EntrySource.HUB));
          }
          return HashTreeComparison.answer(node.ledger(), node.membership.own().holds(), step);
        });
  }

  private void step(Runnable input) {
    disk.atomically(
        () -> {
          node.step(input);
          return true;
        });
  }

  private SubscriptionIndex index() {
    return node.contents().index;
  }
}
