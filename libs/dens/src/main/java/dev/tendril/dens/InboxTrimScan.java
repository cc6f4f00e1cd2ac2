package dev.tendril.dens;

import static java.util.Objects.requireNonNull;

import dev.tendril.dens.ReplicaStore.StoredNotification;
import dev.tendril.dens.state.DeliveryState;
import dev.tendril.dens.state.DeliveryState.RemovalReason;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.ReplicatedEntrySet;
import dev.tendril.dens.storage.InboxEvictionRanker;
import dev.tendril.dens.storage.InboxEvictionRanker.InboxItem;
import dev.tendril.dens.storage.InboxEvictionRanker.Ranking;
import dev.tendril.dens.storage.InboxLimits;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One scan of an inbox that evicts notifications past its limits. It reads a page at a time, since
 * a full inbox would exhaust memory and delay warnings. The inbox may change between pages.
 */
final class InboxTrimScan {
  static final int PAGE = 500;

  /** The most notifications that one scan evicts for the size limit. More need another scan. */
  private static final int MAX_REMOVED = 2_000;

  /** Bounds memory: for at most this many query result rows, the newest notification is tracked. */
  private static final int MAX_ROWS = 10_000;

  private record RemovalCandidate(String id, int worth, long position) {}

  private record LatestOfRow(InboxItem item, long sequence, RemovalCandidate candidate) {}

  private static final Comparator<RemovalCandidate> FIRST_TO_GO =
      Comparator.comparingInt(RemovalCandidate::worth)
          .thenComparingLong(RemovalCandidate::position);

  private final UUID inbox;
  private final InboxLimits storage;
  private final ReplicaStore disk;
  private final InstantSource wall;
  private final Map<String, LatestOfRow> latest = new LinkedHashMap<>();
  private final PriorityQueue<RemovalCandidate> least = new PriorityQueue<>(FIRST_TO_GO.reversed());
  private long position;

  InboxTrimScan(UUID inbox, InboxLimits storage, ReplicaStore disk, InstantSource wall) {
    this.inbox = inbox;
    this.storage = storage;
    this.disk = disk;
    this.wall = wall;
  }

  /** Processes one page. Returns whether the scan is finished. */
  boolean advance(ReplicatedEntrySet ledger) {
    List<StoredNotification> page = disk.waiting(inbox, position, PAGE);
    for (StoredNotification held : page) {
      LatestOfRow older = latest.get(held.notification().row());
      if (older != null && older.sequence() >= held.notification().match().sequence()) {
        return true; // A late arrival reordered the inbox, which triggers a new scan.
      }
      rank(held, older, ledger);
      position = held.position();
    }
    if (page.size() == PAGE) {
      return false;
    }
    latest.values().forEach(last -> consider(last.candidate()));
    int excess = disk.counts(inbox).waiting() - storage.limit();
    for (RemovalCandidate candidate : least.stream().sorted(FIRST_TO_GO).toList()) {
      if (excess > 0 && remove(candidate.id(), RemovalReason.LIMIT, ledger)) {
        excess--;
      }
    }
    return true;
  }

  private void rank(
      StoredNotification held, @Nullable LatestOfRow older, ReplicatedEntrySet ledger) {
    NotificationEntry arrival = held.notification();
    InboxItem item = new InboxItem(arrival.id(), arrival.row(), arrival.kind(), arrival.priority());
    Map<String, Ranking> places =
        InboxEvictionRanker.arrange(
            storage.policy(), older == null ? List.of() : List.of(older.item()), List.of(item));
    Ranking place = requireNonNull(places.get(item.id()));
    if (place.kind() != item.kind()) {
      ledger.add(arrival.with(DeliveryState.ANNOUNCED));
    }
    RemovalCandidate candidate = new RemovalCandidate(item.id(), place.worth(), held.position());
    if (place.latest()) {
      InboxItem placed = new InboxItem(item.id(), item.row(), place.kind(), item.priority());
      remember(new LatestOfRow(placed, arrival.match().sequence(), candidate));
    } else {
      consider(candidate);
    }
    Ranking moved = older == null ? null : places.get(older.item().id());
    if (older != null && moved != null) {
      if (moved.replaced()) {
        remove(older.item().id(), RemovalReason.REPLACED, ledger);
      } else {
        consider(
            new RemovalCandidate(older.item().id(), moved.worth(), older.candidate().position()));
      }
    }
  }

  private void remember(LatestOfRow last) {
    latest.remove(last.item().row());
    latest.put(last.item().row(), last);
    if (latest.size() > MAX_ROWS) {
      Iterator<LatestOfRow> oldest = latest.values().iterator();
      consider(oldest.next().candidate());
      oldest.remove();
    }
  }

  private void consider(RemovalCandidate candidate) {
    least.add(candidate);
    if (least.size() > MAX_REMOVED) {
      least.remove();
    }
  }

  /** Returns whether the notification was still waiting, and so was removed. */
  private boolean remove(String id, RemovalReason why, ReplicatedEntrySet ledger) {
    StoredNotification held = disk.find(id);
    return held != null
        && !held.notification().over()
        && ledger.add(held.notification().with(DeliveryState.removedAs(why, wall.instant())));
  }
}
