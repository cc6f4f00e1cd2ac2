package dev.tendril.dens;

import dev.tendril.dens.merge.HashTreeComparison;
import dev.tendril.dens.merge.MeshMessage.LeafHashes;
import dev.tendril.dens.merge.MeshMessage.MergeStep;
import dev.tendril.dens.merge.MeshMessage.MissingEntries;
import dev.tendril.dens.state.ReplicatedEntrySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compares this replica with that of a mediator (an agent that stores every inbox), every second
 * and on request. This recovers lost messages, and merges the sides of a split network. Entries are
 * compared by hash, in buckets called branches, which are divided into leaves.
 *
 * <p>A node runs one round at a time. A round can be megabytes, so overlapping rounds would time
 * out, trigger more rounds and exhaust the heap.
 */
final class AntiEntropyScheduler {
  private static final long PERIOD = 1_000;

  private static final long TIMEOUT_MILLIS = 3_000;

  /** Extra timeout for each leaf hash of the largest branch, whose reply takes longer. */
  private static final long MILLIS_PER_LEAF = 50;

  private final ReachableAgentRanking membership;
  private @Nullable String partner;
  private boolean listed;
  private long due;
  private boolean again;
  private int turn;
  private long caughtUp;

  AntiEntropyScheduler(ReachableAgentRanking membership) {
    this.membership = membership;
  }

  /** The branches that have matched a mediator's since this node began to replicate them. */
  long caughtUp() {
    return caughtUp;
  }

  /** Called when a sole mediator is joined or replaced, as its copy may have been incomplete. */
  void resetCaughtUp() {
    caughtUp = 0;
  }

  /** Starts another round as soon as the current one ends. */
  void requestRound() {
    again = true;
  }

  /** Abandons the current round, whose peer may be gone, and requests a new round. */
  void restart() {
    partner = null;
    again = true;
  }

  void startIfDue(ReplicatedEntrySet ledger, PeerTransport network, long now) {
    long holds = membership.own().holds();
    caughtUp &= holds;
    if (now < due && !(again && partner == null)) {
      return;
    }
    again = false;
    List<String> others = new ArrayList<>(membership.chain());
    others.remove(membership.self());
    if (others.isEmpty()) {
      caughtUp = holds;
      due = now + PERIOD;
      return;
    }
    partner = others.get(Math.floorMod(turn++, others.size()));
    listed = false;
    due = now + TIMEOUT_MILLIS;
    network.send(partner, HashTreeComparison.open(ledger, holds));
  }

  /** Answers one message of a peer's comparison. The caller has already stored its entries. */
  void step(
      String from, MergeStep step, ReplicatedEntrySet ledger, PeerTransport network, long now) {
    boolean mine = from.equals(partner);
    if (step instanceof LeafHashes && (!mine || listed)) {
      return;
    }
    Optional<MergeStep> next = HashTreeComparison.answer(ledger, membership.own().holds(), step);
    next.ifPresent(answer -> network.send(from, answer));
    if (step instanceof LeafHashes leaves) {
      caughtUp |= leaves.same();
      listed = true;
      int most = leaves.differing().stream().mapToInt(it -> it.hashes().length).max().orElse(0);
      due = now + TIMEOUT_MILLIS + most * MILLIS_PER_LEAF;
      if (next.isEmpty()) {
        finish(now);
      }
    } else if (mine && listed && step instanceof MissingEntries it && !it.wanted().isEmpty()) {
      again |= !it.entries().isEmpty() || next.isPresent();
      finish(now);
    }
  }

  private void finish(long now) {
    partner = null;
    due = now + PERIOD;
  }
}
