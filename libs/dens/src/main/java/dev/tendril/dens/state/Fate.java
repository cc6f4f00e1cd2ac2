package dev.tendril.dens.state;

import dev.tendril.model.Names;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What has become of a notification. Nothing here is ever taken back.
 *
 * @param announced it is an update that stands in for the enter that it replaced
 * @param scrubbed it is about a purged subject, and has lost its contents
 * @param removed its label is a {@link Removal}
 */
public record Fate(
    boolean announced,
    boolean scrubbed,
    @Nullable Mark delivered,
    @Nullable Mark acknowledged,
    @Nullable Mark removed) {
  public static final Fate NONE = new Fate(false, false, null, null, null);
  public static final Fate ANNOUNCED = new Fate(true, false, null, null, null);
  public static final Fate SCRUBBED = new Fate(false, true, null, null, null);

  /** Why a notification left its inbox unacknowledged. */
  public enum Removal {
    LIMIT,
    REPLACED,
    EXPIRED,
    UNSUBSCRIBED,
    PURGED
  }

  public static Fate deliveredTo(Mark receiver) {
    return new Fate(false, false, receiver, null, null);
  }

  public static Fate acknowledgedBy(Mark receiver) {
    return new Fate(false, false, null, receiver, null);
  }

  public static Fate removedAs(Removal why, Instant at) {
    return new Fate(false, false, null, null, new Mark(at, Names.fold(why.name()), null));
  }

  public boolean waiting() {
    return acknowledged == null && removed == null;
  }

  Fate join(Fate other) {
    return new Fate(
        announced || other.announced,
        scrubbed || other.scrubbed,
        Mark.first(delivered, other.delivered),
        Mark.first(acknowledged, other.acknowledged),
        Mark.first(removed, other.removed));
  }

  String version() {
    return String.join(
        " ",
        announced + "," + scrubbed,
        Mark.version(delivered),
        Mark.version(acknowledged),
        Mark.version(removed));
  }
}
