package dev.tendril.model.events;

import dev.tendril.model.Component;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.List;

/**
 * The lifelog has purged a subject, and every other service must forget it too.
 *
 * @param number that of the change set with the {@link Change.Purged}
 * @param at what arrived before this must not be kept, even if it is still in a queue
 */
public record Purge(String reception, SubjectId subject, long number, Instant at) {
  /** The services that hold something about a subject. */
  public static final List<Component> HOLDERS =
      List.of(
          Component.LIFELOG,
          Component.GATEWAY,
          Component.FILTER,
          Component.VIEW,
          Component.QUERY,
          Component.NOTIFICATION);

  /** What a holder reports when it has forgotten. The reception is done when all have. */
  public Report doneBy(Component holder) {
    return done(reception, holder);
  }

  /** The same, from a holder that no longer knows whose purge it was. */
  public static Report done(String reception, Component holder) {
    Closing closing = new Closing(HOLDERS.size(), null, null);
    return new Report.Outcome(reception, HOLDERS.indexOf(holder), 0, 0, 0, 0, List.of(), closing);
  }
}
