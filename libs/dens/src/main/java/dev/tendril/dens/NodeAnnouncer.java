package dev.tendril.dens;

import dev.tendril.dens.merge.MeshMessage.Hello;
import dev.tendril.dens.merge.MeshMessage.HelloRequest;
import dev.tendril.dens.state.ReplicaDigest;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Decides which buckets of entries (branches) this node holds, and sends its status to peers. */
final class NodeAnnouncer {
  private static final long HELLO_PERIOD = 10_000;
  private static final long WHO_PERIOD = 1_000;

  final ReachableAgentRanking membership;
  private final ReplicaSettings settings;
  private final Map<Integer, Long> replicateUntil = new HashMap<>();
  private Set<UUID> installed = Set.of();
  private boolean uplink;
  private long helloDue;
  private long whoDue;

  NodeAnnouncer(String name, ReplicaSettings settings) {
    this.settings = settings;
    membership = new ReachableAgentRanking(name, hello(ReplicaDigest.ALL));
  }

  void runs(Set<UUID> subscriptions) {
    installed = Set.copyOf(subscriptions);
  }

  void uplink(boolean reached) {
    uplink = reached;
  }

  void holdInbox(UUID subscription, long now) {
    replicateUntil.put(
        ReplicaDigest.branchOf(subscription), now + settings.attendance().toMillis());
  }

  void repeatHello() {
    helloDue = 0;
  }

  void setReachable(Set<String> members) {
    membership.setReachable(members);
    whoDue = 0;
  }

  /** Updates this node's status and tells peers. Returns whether it has new branches to fetch. */
  boolean announce(ReplicaContents contents, PostCommitActions effects, long now) {
    long held = membership.own().holds();
    boolean news = membership.recordHello(membership.self(), hello(held));
    long holds =
        membership.holdsAll()
            ? ReplicaDigest.ALL
            : wanted(contents, now) | ReplicaEntryOffloader.largeBranches(contents.ledger.digest());
    if (holds != held) {
      membership.recordHello(membership.self(), hello(holds));
    }
    if (news) {
      effects.subscriptionsChanged();
    }
    if (news || holds != held || now >= helloDue) {
      helloDue = now + HELLO_PERIOD;
      membership.view().forEach(peer -> effects.send(peer, membership.own()));
    }
    if (now >= whoDue) {
      whoDue = now + WHO_PERIOD;
      HelloRequest request = new HelloRequest(membership.own());
      membership.awaitingHello().forEach(peer -> effects.send(peer, request));
    }
    return (holds & ~held) != 0;
  }

  /** A bit set of the branches that this node needs to keep. */
  long wanted(ReplicaContents contents, long now) {
    if (membership.holdsAll()) {
      return ReplicaDigest.ALL;
    }
    long branches = ReplicaDigest.bit(ReplicaDigest.COMMON) | contents.earlyAcks.branches();
    replicateUntil.values().removeIf(until -> until <= now);
    for (int branch : replicateUntil.keySet()) {
      branches |= ReplicaDigest.bit(branch);
    }
    return branches;
  }

  private Hello hello(long holds) {
    return new Hello(settings.duty(), settings.strength(), uplink, holds, installed);
  }
}
