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
 */
final class Repairs {
  private static final long PERIOD = 1_000;

  /** For an answer. A slow round must not be joined by a new one every second. */
  private static final long PATIENCE = 3_000;

  private @Nullable String partner;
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
    due = now + PATIENCE;
    network.send(partner, Comparison.open(ledger, holds));
  }

  /** Takes a step from a peer, after its entries. */
  void step(String from, Step step, Ledger ledger, Roster roster, Network network, long now) {
    Optional<Step> next = Comparison.answer(ledger, roster.own().holds(), step);
    next.ifPresent(answer -> network.send(from, answer));
    if (!from.equals(partner)) {
      return;
    }
    if (step instanceof Leaves leaves) {
      caughtUp |= leaves.same();
    }
    if (step instanceof Difference difference) {
      again |= !difference.entries().isEmpty() || next.isPresent();
    }
    if (step instanceof Difference || (step instanceof Leaves && next.isEmpty())) {
      partner = null;
      due = now + PERIOD;
    }
  }
}
