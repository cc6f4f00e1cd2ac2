package dev.tendril.dens;

import dev.tendril.dens.merge.BoundedEntryBatch;
import dev.tendril.dens.merge.MeshMessage.HandOver;
import dev.tendril.dens.merge.MeshMessage.HandOverAck;
import dev.tendril.dens.state.ReplicaDigest;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.dens.state.ReplicatedEntrySet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Moves entries that this agent need not keep to the mediators: the agents chosen to store every
 * inbox. Each mediator stores the entries and forwards them to the next. The last one confirms, and
 * only then does this agent delete its copy. Entries are grouped in buckets called branches.
 *
 * <p>An agent that becomes a mediator cancels its own pending hand-over. Otherwise two agents could
 * confirm each other's hand-overs, and both delete the same entry.
 */
final class ReplicaEntryOffloader {
  /** For a larger branch only a hash is sent, which mediators confirm once their copy matches. */
  private static final int MAX_SENT_ENTRIES = 200;

  private static final long RETRY_MILLIS = 2_000;

  private final ReachableAgentRanking membership;
  private final RandomGenerator random;
  private @Nullable HandOver pending;
  private long due;

  ReplicaEntryOffloader(ReachableAgentRanking membership, RandomGenerator random) {
    this.membership = membership;
    this.random = random;
  }

  /** The branches too large to send, which the node replicates until they are handed over. */
  static long largeBranches(ReplicaDigest digest) {
    long branches = 0;
    for (int branch : ReplicaDigest.each(digest.occupied())) {
      branches |= digest.count(branch) > MAX_SENT_ENTRIES ? ReplicaDigest.bit(branch) : 0;
    }
    return branches;
  }

  /** Run by a mediator that has stored the entries: forwards them, or confirms if it is last. */
  static void forward(HandOver handOver, ReplicaDigest digest, PeerTransport network) {
    Map<Integer, Long> equal = new HashMap<>(handOver.branches());
    equal.entrySet().removeIf(branch -> digest.hash(branch.getKey()) != branch.getValue());
    List<String> onward = handOver.onward();
    if (onward.isEmpty()) {
      network.send(handOver.giver(), new HandOverAck(handOver.ticket(), equal.keySet()));
    } else {
      List<String> rest = onward.subList(1, onward.size());
      var next = new HandOver(handOver.giver(), handOver.ticket(), rest, handOver.entries(), equal);
      network.send(onward.get(0), next);
    }
  }

  void cancel() {
    pending = null;
    due = 0;
  }

  /** Sends the entries outside the {@code keep} branches to the first mediator, if it is time. */
  void offer(ReplicatedEntrySet ledger, long keep, PeerTransport network, long now) {
    long surplus = ledger.digest().occupied() & ~keep;
    if (surplus == 0 || now < due) {
      return;
    }
    BoundedEntryBatch batch = new BoundedEntryBatch();
    Map<Integer, Long> whole = new HashMap<>();
    for (int branch : ReplicaDigest.each(surplus)) {
      if (ledger.digest().count(branch) > MAX_SENT_ENTRIES) {
        whole.put(branch, ledger.digest().hash(branch));
      } else {
        batch.add(ledger.store(), branch, ledger.store().hashes(branch));
      }
    }
    List<String> chain = membership.chain();
    List<String> onward = chain.subList(1, chain.size());
    pending = new HandOver(membership.self(), random.nextLong(), onward, batch.entries(), whole);
    due = now + RETRY_MILLIS;
    network.send(chain.get(0), pending);
  }

  /** Deletes the confirmed entries, except those that have changed or are needed again. */
  void complete(HandOverAck kept, ReplicatedEntrySet ledger, long keep) {
    HandOver offer = pending;
    if (offer == null || offer.ticket() != kept.ticket()) {
      return;
    }
    pending = null;
    for (ReplicaEntry offered : offer.entries()) {
      ReplicaEntry held =
          ReplicaDigest.has(keep, offered.branch()) ? null : ledger.store().get(offered.key());
      if (held != null && held.version().equals(offered.version())) {
        ledger.release(held);
      }
      due = 0;
    }
    for (int branch : kept.branches()) {
      Long hash = offer.branches().get(branch);
      if (hash != null
          && !ReplicaDigest.has(keep, branch)
          && ledger.digest().hash(branch) == hash) {
        ledger.release(branch);
      }
    }
  }
}
