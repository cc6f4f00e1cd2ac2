package dev.tendril.dens.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tendril.model.WatchRequest;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A subscription, as every node of its site holds it.
 *
 * @param purge the last purge of its owner that its maker knew of
 * @param ended set once nothing more is to be watched; its label is the reason
 * @param deleted set once it is unsubscribed
 * @param removals how many removed notifications each node has folded away
 */
public record Subscription(
    Dot dot,
    UUID id,
    Instant created,
    WatchRequest watch,
    Options options,
    long purge,
    @Nullable Mark ended,
    @Nullable Mark deleted,
    Map<String, Long> removals)
    implements Entry.Issued {
  /** Every agent holds them all in memory. */
  public static final int MOST_IN_A_SITE = 5_000;

  public Subscription {
    requireNonNull(dot);
    requireNonNull(id);
    requireNonNull(options);
    requireNonNull(watch.params());
    requireNonNull(watch.caller().id());
    Checked.text(watch.reader().owner());
    created = Checked.time(created);
    removals = Map.copyOf(removals);
  }

  public static Subscription of(
      Dot dot, UUID id, Instant created, WatchRequest watch, Options options, long purge) {
    return new Subscription(dot, id, created, watch, options, purge, null, null, Map.of());
  }

  public String owner() {
    return watch.reader().owner();
  }

  /** Whether it is to be watched. */
  public boolean live() {
    return ended == null && deleted == null;
  }

  public Subscription end(Mark why) {
    return ended == null ? with(why, deleted, removals) : this;
  }

  public Subscription delete(Mark by) {
    return deleted == null ? with(ended, by, removals) : this;
  }

  /** Counts removals whose notifications no replica will hold. Only that node may say so. */
  public Subscription count(String node, long more) {
    Map<String, Long> counts = new HashMap<>(removals);
    counts.merge(node, more, Long::sum);
    return with(ended, deleted, counts);
  }

  @Override
  public boolean over() {
    return deleted != null;
  }

  @Override
  public String version() {
    return Mark.version(ended) + " " + Mark.version(deleted) + " " + new TreeMap<>(removals);
  }

  @Override
  public Subscription join(Entry other) {
    Subscription that = (Subscription) other;
    Map<String, Long> counts = new HashMap<>(removals);
    that.removals.forEach((node, count) -> counts.merge(node, count, Math::max));
    return with(Mark.first(ended, that.ended), Mark.first(deleted, that.deleted), counts);
  }

  @Override
  public int weight() {
    return 1_000
        + requireNonNullElse(watch.query(), "").length()
        + watch.params().toString().length();
  }

  private Subscription with(@Nullable Mark end, @Nullable Mark deletion, Map<String, Long> counts) {
    return new Subscription(dot, id, created, watch, options, purge, end, deletion, counts);
  }
}
