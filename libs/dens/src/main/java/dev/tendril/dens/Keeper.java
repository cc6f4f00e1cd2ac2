package dev.tendril.dens;

import static java.util.Objects.requireNonNull;

import dev.tendril.dens.Disk.Held;
import dev.tendril.dens.state.Fate;
import dev.tendril.dens.state.Fate.Removal;
import dev.tendril.dens.state.Ledger;
import dev.tendril.dens.state.Notification;
import dev.tendril.dens.state.Subscription;
import dev.tendril.dens.storage.Policy;
import dev.tendril.dens.storage.Shelf;
import dev.tendril.dens.storage.Shelf.Item;
import dev.tendril.dens.storage.Shelf.Place;
import dev.tendril.dens.storage.Storage;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Applies the storage policies. Only the head does, so that a partition removes each notification
 * once. It reads a page at a time, since a full inbox does not fit in an agent's memory.
 */
final class Keeper {
  private static final int PAGE = 200;

  /** Removals in one pass, which bounds the time for which warnings wait behind it. */
  private static final int MOST = 2_000;

  /** A long inbox is looked at less often: once in a millisecond for this many notifications. */
  private static final int PER_MILLISECOND = 20;

  private record Candidate(String id, int worth, long position) {}

  private record Latest(Item item, Candidate candidate) {}

  private static final Comparator<Candidate> FIRST_TO_GO =
      Comparator.comparingInt(Candidate::worth).thenComparingLong(Candidate::position);

  private final Disk disk;
  private final InstantSource wall;
  private final Map<UUID, Long> due = new TreeMap<>();
  private final Map<UUID, Long> resting = new HashMap<>();
  private int budget;

  Keeper(Disk disk, InstantSource wall) {
    this.disk = disk;
    this.wall = wall;
  }

  void touch(UUID inbox) {
    due.merge(inbox, resting.getOrDefault(inbox, 0L), Math::min);
  }

  void run(Ledger ledger, Common common, long now) {
    budget = MOST;
    for (UUID inbox : List.copyOf(due.keySet())) {
      if (budget > 0 && due.getOrDefault(inbox, Long.MAX_VALUE) <= now) {
        due.remove(inbox);
        resting.remove(inbox);
        Subscription subscription = common.subscription(inbox);
        if (subscription == null) {
          empty(inbox, ledger);
        } else {
          tidy(inbox, subscription.options().storage(), ledger, now);
        }
        if (budget <= 0) {
          due.put(inbox, now);
        }
      }
    }
  }

  private void empty(UUID inbox, Ledger ledger) {
    for (Held held : disk.waiting(inbox, 0, PAGE)) {
      // Its subscription may as well be still on its way here.
      if (ledger.knows(held.notification().to().dot())) {
        remove(held.notification(), Removal.UNSUBSCRIBED, ledger);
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
      arrange(inbox, storage, backlog, ledger);
    }
    if (backlog >= PER_MILLISECOND) {
      resting.put(inbox, now + backlog / PER_MILLISECOND);
    }
  }

  /** By how long it has been held here, so that no other node's clock can expire it. */
  private void expire(UUID inbox, long validFor, Ledger ledger, long now) {
    while (budget > 0) {
      List<Held> oldest = disk.waiting(inbox, 0, 1);
      if (oldest.isEmpty()) {
        return;
      }
      long expiry = oldest.get(0).since() + validFor;
      if (expiry > now) {
        due.put(inbox, expiry);
        return;
      }
      remove(oldest.get(0).notification(), Removal.EXPIRED, ledger);
    }
  }

  private void arrange(UUID inbox, Storage storage, int backlog, Ledger ledger) {
    Map<String, Latest> latest = new HashMap<>();
    PriorityQueue<Candidate> least = new PriorityQueue<>(FIRST_TO_GO.reversed());
    Consumer<Candidate> consider =
        candidate -> {
          least.add(candidate);
          if (least.size() > MOST) {
            least.remove();
          }
        };
    int left = backlog;
    for (List<Held> page = disk.waiting(inbox, 0, PAGE);
        !page.isEmpty();
        page = disk.waiting(inbox, page.get(page.size() - 1).position(), PAGE)) {
      for (Held held : page) {
        if (budget <= 0) {
          return;
        }
        left -= shelve(held, storage.policy(), latest, consider, ledger);
      }
    }
    latest.values().forEach(last -> consider.accept(last.candidate()));
    least.stream()
        .sorted(FIRST_TO_GO)
        .limit(Math.max(0, left - storage.limit()))
        .forEach(candidate -> remove(find(candidate.id()), Removal.LIMIT, ledger));
  }

  /** Places one notification, and moves the one that it overtakes. Returns how many it removed. */
  private int shelve(
      Held held,
      Policy policy,
      Map<String, Latest> latest,
      Consumer<Candidate> consider,
      Ledger ledger) {
    Notification arrival = held.notification();
    Item item = new Item(arrival.id(), arrival.row(), arrival.kind(), arrival.priority());
    Latest older = latest.get(item.row());
    Map<String, Place> places =
        Shelf.arrange(policy, older == null ? List.of() : List.of(older.item()), List.of(item));
    Place place = requireNonNull(places.get(item.id()));
    if (place.kind() != item.kind()) {
      ledger.add(arrival.with(Fate.ANNOUNCED));
    }
    Candidate candidate = new Candidate(item.id(), place.worth(), held.position());
    if (place.latest()) {
      Item placed = new Item(item.id(), item.row(), place.kind(), item.priority());
      latest.put(item.row(), new Latest(placed, candidate));
    } else {
      consider.accept(candidate);
    }
    Place moved = older == null ? null : places.get(older.item().id());
    if (older == null || moved == null) {
      return 0;
    }
    if (moved.replaced()) {
      remove(find(older.item().id()), Removal.REPLACED, ledger);
      return 1;
    }
    consider.accept(new Candidate(older.item().id(), moved.worth(), older.candidate().position()));
    return 0;
  }

  private Notification find(String id) {
    return requireNonNull(disk.find(id)).notification();
  }

  private void remove(Notification notification, Removal why, Ledger ledger) {
    ledger.add(notification.with(Fate.removedAs(why, wall.instant())));
    budget--;
  }
}
