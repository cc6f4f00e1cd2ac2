package dev.tendril.model.events;

import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectRelayState;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The changes to stored readings in one commit. Set numbers start at 1 and have no gaps.
 *
 * @param entries what was logged, with added readings in batches
 */
public record ChangeSet(long number, Instant committed, List<LifelogChange> entries) {
  /** This many readings in one commit are treated as bulk load rather than live traffic. */
  public static final int BULK = 400;

  private static final int PLACE_BITS = 20;

  /** The most readings that one set may add, so that their arrivals are distinct. */
  public static final int MOST_READINGS = 1 << PLACE_BITS;

  /**
   * A reading's arrival, which identifies it and orders it among all stored readings.
   *
   * @param number the number of the set that added the reading
   * @param place the reading's row, counted from 0 across the set's {@link #batches}
   */
  public static long arrival(long number, int place) {
    return number << PLACE_BITS | place;
  }

  /** The number of the set that added the reading with this {@link #arrival}. */
  public static long numberOf(long arrival) {
    return arrival >> PLACE_BITS;
  }

  public List<LifelogChange.AddedBatch> batches() {
    return entries.stream()
        .filter(LifelogChange.AddedBatch.class::isInstance)
        .map(LifelogChange.AddedBatch.class::cast)
        .toList();
  }

  /**
   * The entries, with one {@link LifelogChange.Added} for each reading of a batch. The list decodes
   * nothing until it is read, and makes such a change anew each time. Call this once, not in a
   * loop.
   */
  public List<LifelogChange> changes() {
    return new UnbatchedChanges(entries);
  }

  /** Like {@link #changes()}, but skips the batches of unwanted subject types, undecoded. */
  public List<LifelogChange> changes(Predicate<String> wantedType) {
    return new UnbatchedChanges(
        entries.stream()
            .filter(
                entry ->
                    !(entry instanceof LifelogChange.AddedBatch batch)
                        || wantedType.test(batch.type()))
            .toList());
  }

  /** The same set, whose batches have only their bytes in memory until they are read again. */
  public ChangeSet undecoded() {
    return new ChangeSet(
        number,
        committed,
        entries.stream()
            .map(entry -> entry instanceof LifelogChange.AddedBatch it ? it.undecoded() : entry)
            .toList());
  }

  /** Estimates the size in memory, in bytes, without decoding a batch. */
  public long footprint() {
    return 500 + entries.stream().mapToLong(entry -> 200 + footprint(entry)).sum();
  }

  private static long footprint(LifelogChange entry) {
    if (entry instanceof LifelogChange.AddedBatch batch) {
      long custody =
          batch.custody().values().stream().mapToLong(SubjectRelayState::footprint).sum();
      return batch.readings().footprint() + 60L * batch.runs().size() + custody;
    }
    if (entry instanceof LifelogChange.Added added) {
      return footprint(added.values())
          + (added.custody() == null ? 0 : added.custody().footprint());
    }
    if (entry instanceof LifelogChange.Revised revised) {
      return footprint(revised.before()) + footprint(revised.after());
    }
    var state = entry instanceof LifelogChange.StateReplaced replaced ? replaced.state() : null;
    return state == null ? 0 : footprint(state.values());
  }

  private static long footprint(@Nullable ItemValues items) {
    return items == null ? 0 : items.footprint();
  }
}
