package dev.tendril.dens;

import dev.tendril.dens.merge.Comparison;
import dev.tendril.dens.merge.Message.Difference;
import dev.tendril.dens.merge.Message.Leaves;
import dev.tendril.dens.merge.Message.Step;
import dev.tendril.dens.state.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compares this replica with a mediator's, every second and at once when there is cause. That mends
 * whatever was lost, and a merge of partitions is nothing more.
 *
 * <p>A node has one round of its own under way at a time. A round can be megabytes, and rounds that
 * overlapped would slow each other, time out, and so breed more until the heap was full.
 */
final class Repairs {
  private static final long PERIOD = 1_000;

  /** For an answer. */
  private static final long PATIENCE = 3_000;

  /** A large branch has more leaves, and its difference may take this much longer for each. */
  private static final long PATIENCE_FOR_A_LEAF = 50;

  private @Nullable String partner;
  private boolean listed;
  private long due;
  private boolean again;
  private int turn;
  private long caughtUp;

  /** The branches that have been found equal to a mediator's since this node took them up. */
  long caughtUp() {
    return caughtUp;
  }

  /** Being the only mediator, or following it, was no proof of being up to date. */
  void doubt() {
    caughtUp = 0;
  }

  /** Compares as soon as the round under way is over. */
  void soon() {
    again = true;
  }

  /** The round under way may never end. */
  void restart() {
    partner = null;
    again = true;
  }

  void open(Ledger ledger, Roster roster, Network network, long now) {
    long holds = roster.own().holds();
    caughtUp &= holds;
    if (now < due && !(again && partner == null)) {
      return;
    }
    again = false;
    List<String> others = new ArrayList<>(roster.chain());
    others.remove(roster.self());
    if (others.isEmpty()) {
      caughtUp = holds;
      due = now + PERIOD;
      return;
    }
    partner = others.get(Math.floorMod(turn++, others.size()));
    listed = false;
    due = now + PATIENCE;
    network.send(partner, Comparison.open(ledger, holds));
  }

  /** Takes a step from a peer, after its entries. */
  void step(String from, Step step, Ledger ledger, Roster roster, Network network, long now) {
    boolean mine = from.equals(partner);
    if (step instanceof Leaves && (!mine || listed)) {
      return;
    }
    Optional<Step> next = Comparison.answer(ledger, roster.own().holds(), step);
    next.ifPresent(answer -> network.send(from, answer));
    if (step instanceof Leaves leaves) {
      caughtUp |= leaves.same();
      listed = true;
      int most = leaves.differing().stream().mapToInt(it -> it.hashes().length).max().orElse(0);
      due = now + PATIENCE + most * PATIENCE_FOR_A_LEAF;
      if (next.isEmpty()) {
        finish(now);
      }
    } else if (mine && listed && step instanceof Difference it && !it.wanted().isEmpty()) {
      again |= !it.entries().isEmpty() || next.isPresent();
      finish(now);
    }
  }

  private void finish(long now) {
    partner = null;
    due = now + PERIOD;
  }
}
