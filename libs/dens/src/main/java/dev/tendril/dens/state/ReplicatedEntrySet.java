package dev.tendril.dens.state;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.tendril.dens.state.DeliveryState.RemovalReason;
import dev.tendril.dens.state.ReplicaEntry.NodeIssued;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Merges entries into a store, applies deletions, and keeps a hash of each bucket (branch) of
 * entries: the digest. Used by agents and the hub. It caches, so create a new one after a rollback.
 */
public final class ReplicatedEntrySet {
  private static final String DIGEST = "digest";
  private static final int PAGE = 500;

  /**
   * An entry was added, updated or deleted.
   *
   * @param news the entry to send to a replica that has {@code before}
   */
  public record EntryChange(
      @Nullable ReplicaEntry before, @Nullable ReplicaEntry after, @Nullable ReplicaEntry news) {}

  private final ReplicaEntryStore store;
  private final ReplicaDigest digest;
  private final Map<String, LongRangeSet> folded = new HashMap<>();
  private final List<EntryChange> changes = new ArrayList<>();
  private @Nullable Map<String, Long> purges;
  private @Nullable Map<String, ErasedTimesEntry> erasures;
  private boolean redactionDue;
  private boolean unsaved;

  public ReplicatedEntrySet(ReplicaEntryStore store) {
    this.store = store;
    this.digest = new ReplicaDigest(store.note(DIGEST));
  }

  public ReplicaEntryStore store() {
    return store;
  }

  public ReplicaDigest digest() {
    return digest;
  }

  public boolean folded(ReplicaEntryId dot) {
    return foldedOf(dot.origin()).contains(dot.serial());
  }

  public boolean knows(ReplicaEntryId dot) {
    return folded(dot) || store.get(dot.key()) != null;
  }

  /** The number of the last purge (deletion of all data) of any of these subjects, or 0. */
  public long lastPurge(Stream<String> subjects) {
    Map<String, Long> known = purges();
    return known.isEmpty()
        ? 0
        : subjects
            .mapToLong(it -> known.getOrDefault(PurgedSubjectEntry.hashOf(it), 0L))
            .max()
            .orElse(0);
  }

  /** Whether the subject's readings of this time were erased at the hub. */
  public boolean erased(SubjectId subject, Instant time) {
    return anyErased() && erased(PurgedSubjectEntry.hashOf(ApiCaller.ownerOf(subject)), time);
  }

  private boolean erased(String hash, Instant time) {
    ErasedTimesEntry erased = erasures().get(hash);
    return erased != null && erased.covers(time);
  }

  private boolean holdsErasedValue(NotificationEntry notification) {
    Instant time = notification.match().time();
    return anyErased()
        && notification.match().involved().stream()
            .map(ApiCaller::ownerOf)
            .anyMatch(
                owner ->
                    erased(PurgedSubjectEntry.hashOf(owner), time)
                        || erased(ErasedTimesEntry.hashOfRows(notification.node(), owner), time));
  }

  public boolean anyErased() {
    return !erasures().isEmpty();
  }

  /** Merges the entry in. Returns whether anything changed. */
  public boolean add(ReplicaEntry entry) {
    if (entry instanceof NodeIssued issued && folded(issued.dot())) {
      return false;
    }
    if (entry instanceof NodeIssued issued && ownerPurged(issued)) {
      discard(List.of(issued.dot()));
      return true;
    }
    ReplicaEntry before = store.get(entry.key());
    if (before != null && before.getClass() != entry.getClass()) {
      throw new BadInputException(
          "%s names both a subscription and a notification.".formatted(entry.key()));
    }
    ReplicaEntry after = redacted(before == null ? entry : before.join(entry));
    if (before != null && before.version().equals(after.version())) {
      return false;
    }
    store.put(after);
    if (before != null) {
      digest.remove(before);
    }
    digest.add(after);
    unsaved = true;
    changes.add(new EntryChange(before, after, after instanceof TombstoneRanges ? entry : after));
    if (after instanceof TombstoneRanges tombstones) {
      var buried = before instanceof TombstoneRanges older ? older.serials() : LongRangeSet.NONE;
      dropTombstoned(tombstones, buried);
    } else if (after instanceof PurgedSubjectEntry purge) {
      purges().put(purge.subject(), purge.number());
      redactionDue = true;
    } else if (after instanceof ErasedTimesEntry erased) {
      erasures().put(erased.subject(), erased);
      redactionDue = true;
    }
    return true;
  }

  /** Replaces finished entries with tombstones, keeping each subscription's count of removals. */
  public void fold(List<ReplicaEntry> over, String node) {
    List<ReplicaEntryId> dots = new ArrayList<>();
    Map<ReplicaEntryId, Long> removals = new LinkedHashMap<>();
    for (ReplicaEntry entry : over) {
      if (entry instanceof NotificationEntry notification
          && notification.fate().removed() != null) {
        if (!knows(notification.to().dot())) {
          continue; // Keep it until its subscription, which counts removals, has arrived.
        }
        removals.merge(notification.to().dot(), 1L, Long::sum);
      }
      dots.add(((NodeIssued) entry).dot());
    }
    removals.forEach(
        (dot, count) -> {
          if (store.get(dot.key()) instanceof SubscriptionEntry subscription) {
            add(subscription.count(node, count));
          }
        });
    discard(dots);
  }

  /** Adds tombstones for these entries, finished or not, so that every replica deletes them. */
  public void discard(List<ReplicaEntryId> dots) {
    var byOrigin =
        dots.stream().collect(groupingBy(ReplicaEntryId::origin, TreeMap::new, toList()));
    for (var origin : byOrigin.entrySet()) {
      LongStream serials = origin.getValue().stream().mapToLong(ReplicaEntryId::serial);
      add(new TombstoneRanges(origin.getKey(), LongRangeSet.of(serials)));
    }
  }

  /** Deletes an entry from this replica only, with no tombstone. */
  public void release(ReplicaEntry entry) {
    store.remove(entry.key());
    digest.remove(entry);
    unsaved = true;
  }

  /** Deletes a whole branch from this replica only, with no tombstones. */
  public void release(int branch) {
    store.clear(branch);
    digest.clear(branch);
    unsaved = true;
  }

  /** Saves the digest and returns the changes since the last call. Call it before the commit. */
  public List<EntryChange> flush() {
    if (redactionDue) {
      redactionDue = false;
      each("0", "g", this::reapplyRedactions);
    }
    if (unsaved) {
      unsaved = false;
      store.note(DIGEST, digest.bytes());
    }
    List<EntryChange> settled = List.copyOf(changes);
    changes.clear();
    return settled;
  }

  private void reapplyRedactions(ReplicaEntry entry) {
    if (ownerPurged((NodeIssued) entry) || !redacted(entry).equals(entry)) {
      add(entry);
    }
  }

  private boolean ownerPurged(NodeIssued entry) {
    if (entry instanceof SubscriptionEntry subscription) {
      return lastPurge(Stream.of(subscription.owner())) > subscription.purge();
    }
    if (entry instanceof LateAckEntry ack) {
      return lastPurge(Stream.of(ack.to().owner())) > ack.purge();
    }
    NotificationEntry notification = (NotificationEntry) entry;
    return lastPurge(Stream.of(notification.to().owner())) > notification.purge();
  }

  /** The entry without the data of purged subjects and erased readings. */
  private ReplicaEntry redacted(ReplicaEntry entry) {
    ReplicaEntry scrubbed = scrubbed(entry);
    return scrubbed instanceof NotificationEntry it && holdsErasedValue(it)
        ? it.with(DeliveryState.ERASED)
        : scrubbed;
  }

  private ReplicaEntry scrubbed(ReplicaEntry entry) {
    if (!(entry instanceof NotificationEntry about)
        || about.fate().scrubbed()
        || lastPurge(about.match().involved().stream().map(ApiCaller::ownerOf)) <= about.purge()) {
      return entry;
    }
    // Date the removal by the alert's time, so that every node derives the same version.
    NotificationEntry gone =
        about.over() || about.kind() == Kind.EXIT
            ? about
            : about.with(DeliveryState.removedAs(RemovalReason.PURGED, about.match().time()));
    return gone.with(DeliveryState.SCRUBBED);
  }

  private void dropTombstoned(TombstoneRanges tombstones, LongRangeSet buried) {
    String origin = tombstones.origin();
    LongRangeSet fresh = tombstones.serials().minus(buried);
    folded.put(origin, tombstones.serials());
    fresh.forEach(
        (first, end) ->
            each(ReplicaEntryId.key(origin, first), ReplicaEntryId.key(origin, end), this::drop));
  }

  private void drop(ReplicaEntry entry) {
    release(entry);
    // Skip changes to finished notifications: no listener needs them, and they are many.
    if (entry instanceof SubscriptionEntry || !((NodeIssued) entry).over()) {
      changes.add(new EntryChange(entry, null, null));
    }
  }

  private LongRangeSet foldedOf(String origin) {
    return folded.computeIfAbsent(
        origin,
        it ->
            store.get(TombstoneRanges.key(it)) instanceof TombstoneRanges known
                ? known.serials()
                : LongRangeSet.NONE);
  }

  private Map<String, Long> purges() {
    if (purges == null) {
      Map<String, Long> known = new HashMap<>();
      each(
          PurgedSubjectEntry.PREFIX,
          PurgedSubjectEntry.PREFIX + "~",
          entry ->
              known.put(
                  ((PurgedSubjectEntry) entry).subject(), ((PurgedSubjectEntry) entry).number()));
      purges = known;
    }
    return purges;
  }

  private Map<String, ErasedTimesEntry> erasures() {
    if (erasures == null) {
      Map<String, ErasedTimesEntry> known = new HashMap<>();
      each(
          ErasedTimesEntry.PREFIX,
          ErasedTimesEntry.PREFIX + "~",
          entry -> known.put(((ErasedTimesEntry) entry).subject(), (ErasedTimesEntry) entry));
      erasures = known;
    }
    return erasures;
  }

  private void each(String first, String end, Consumer<ReplicaEntry> visitor) {
    List<ReplicaEntry> page = store.range(first, end, PAGE);
    page.forEach(visitor);
    while (page.size() == PAGE) {
      page = store.range(page.get(PAGE - 1).key() + " ", end, PAGE);
      page.forEach(visitor);
    }
  }
}
