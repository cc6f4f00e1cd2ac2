package dev.tendril.dens;

import dev.tendril.dens.Disk.Held;
import dev.tendril.dens.state.Fate;
import dev.tendril.dens.state.Fate.Removal;
import dev.tendril.dens.state.Ledger;
import dev.tendril.dens.state.Subscription;
import dev.tendril.dens.storage.Policy;
import dev.tendril.dens.storage.Storage;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Applies the storage policies. Only the head does, so that a partition removes each notification
 * once. It works in short spells, since warnings wait meanwhile.
 */
final class Keeper {
  /** About how many notifications one spell reads. */
  private static final int SPELL = 2_000;

  private static final long REST = 100;

  /** A long inbox is looked at less often: once in a millisecond for this many notifications. */
  private static final int PER_MILLISECOND = 20;

  private final Disk disk;
  private final InstantSource wall;
  private final Map<UUID, Long> due = new TreeMap<>();
  private final Map<UUID, Long> resting = new HashMap<>();

  /** Inboxes of more than a page, in their turn. Only the first is walked, to bound the memory. */
  private final Map<UUID, Shelving> walks = new LinkedHashMap<>();

  private long nextSpell;
  private int budget;

  Keeper(Disk disk, InstantSource wall) {
    this.disk = disk;
    this.wall = wall;
  }

  /** On becoming head, when nothing is known of what the last one had done. */
  void takeOver() {
    walks.clear();
    disk.inboxes().forEach(this::touch);
  }

  void touch(UUID inbox) {
    due.merge(inbox, resting.getOrDefault(inbox, 0L), Math::min);
  }

  void run(Ledger ledger, Common common, long now) {
    if (now < nextSpell) {
      return;
    }
    budget = SPELL;
    for (UUID inbox : List.copyOf(due.keySet())) {
      if (budget > 0 && due.getOrDefault(inbox, now) <= now && !walks.containsKey(inbox)) {
        due.remove(inbox);
        resting.remove(inbox);
        Subscription subscription = common.subscription(inbox);
        if (subscription == null) {
          empty(inbox, ledger);
        } else {
          tidy(inbox, subscription.options().storage(), ledger, now);
        }
      }
    }
    Iterator<Shelving> queue = walks.values().iterator();
    if (queue.hasNext()) {
      Shelving walk = queue.next();
      while (budget > 0) {
        budget -= Shelving.PAGE;
        if (walk.advance(ledger)) {
          queue.remove();
          break;
        }
      }
    }
    nextSpell = budget > 0 ? now : now + REST;
  }

  private void empty(UUID inbox, Ledger ledger) {
    for (Held held : disk.waiting(inbox, 0, budget)) {
      // Its subscription may as well be still on its way here.
      if (ledger.knows(held.notification().to().dot())) {
        remove(held, Removal.UNSUBSCRIBED, ledger);
      }
    }
  }

  private void tidy(UUID inbox, Storage storage, Ledger ledger, long now) {
    Duration validFor = storage.validFor();
    if (validFor != null) {
      expire(inbox, validFor.toMillis(), ledger, now);
    }
    int backlog = disk.counts(inbox).waiting();
    if (backlog > storage.limit() || (storage.policy() == Policy.LATEST_ONLY && backlog > 1)) {
      Shelving walk = new Shelving(inbox, storage, disk, wall);
      if (backlog < Shelving.PAGE) {
        budget -= backlog;
        walk.advance(ledger);
      } else {
        walks.put(inbox, walk);
      }
      resting.put(inbox, now + backlog / PER_MILLISECOND);
    }
  }

  /** By how long it has been held here, so that no other node's clock can expire it. */
  private void expire(UUID inbox, long validFor, Ledger ledger, long now) {
    for (List<Held> oldest = disk.waiting(inbox, 0, 1);
        !oldest.isEmpty();
        oldest = disk.waiting(inbox, 0, 1)) {
      long expiry = oldest.get(0).since() + validFor;
      if (expiry > now || budget <= 0) {
        due.put(inbox, expiry);
        return;
      }
      remove(oldest.get(0), Removal.EXPIRED, ledger);
    }
  }

  private void remove(Held held, Removal why, Ledger ledger) {
    ledger.add(held.notification().with(Fate.removedAs(why, wall.instant())));
    budget--;
  }
}
