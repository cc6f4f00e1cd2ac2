package dev.tendril.platform.broker;

import dev.tendril.model.Reading;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Batch.Part;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.model.events.ReceptionReport.Bundle;
import dev.tendril.model.events.UploadCompletion;
import java.util.List;
import java.util.Optional;

/** Splits a message that is too large for the broker. */
final class MessageSplitter {
  /** How many indexes are reserved for the pieces of one upload part: more than it has readings. */
  private static final int PIECES = 1_024;

  private MessageSplitter() {}

  /** Returns two messages that, in order, equal the given one; empty if it cannot be split. */
  static List<?> halves(Object message) {
    if (message instanceof Batch batch) {
      List<Part> parts = batch.parts().size() == 1 ? pieces(batch.parts().get(0)) : batch.parts();
      if (parts.size() > 1) {
        return List.of(
            new Batch(batch.shard(), batch.type(), head(parts), null),
            new Batch(batch.shard(), batch.type(), tail(parts), batch.probe()));
      }
    } else if (message instanceof Bundle bundle && bundle.reports().size() > 1) {
      return List.of(new Bundle(head(bundle.reports())), new Bundle(tail(bundle.reports())));
    } else if (message instanceof Matches all
        && !all.verdicts().isEmpty()
        && !all.matches().isEmpty()) {
      return List.of(
          new Matches(all.node(), List.of(), null, all.verdicts()),
          new Matches(all.node(), all.matches(), all.purge()));
    } else if (message instanceof Matches all && all.verdicts().size() > 1) {
      return List.of(
          new Matches(all.node(), List.of(), null, head(all.verdicts())),
          new Matches(all.node(), List.of(), all.purge(), tail(all.verdicts())));
    } else if (message instanceof Matches all && all.matches().size() > 1) {
      return List.of(
          new Matches(all.node(), head(all.matches()), null),
          new Matches(all.node(), tail(all.matches()), all.purge()));
    }
    return List.of();
  }

  /**
   * Returns a smaller replacement for a single job report or query match that the broker refused as
   * too large, so that the recipient still gets an answer, with the cause.
   */
  static Optional<Object> substitute(Object message, String cause) {
    if (message instanceof Bundle bundle && bundle.reports().size() == 1) {
      return Optional.of(new Bundle(List.of(withoutDetails(bundle.reports().get(0), cause))));
    }
    if (message instanceof Matches one && one.matches().size() == 1) {
      return Optional.of(
          new Matches(one.node(), List.of(withoutRow(one.matches().get(0), cause)), one.purge()));
    }
    if (message instanceof Matches one && one.verdicts().size() == 1) {
      // Drop the subscription's status (verdict): notification-service also fetches it over HTTP.
      return Optional.of(new Matches(one.node(), one.matches(), one.purge()));
    }
    return Optional.empty();
  }

  /**
   * Splits one part of an upload in two. The second piece keeps the part's index and counts, so the
   * upload completes only when that piece arrives. The first gets a negative index, computed from
   * the part's index and how many readings follow. The receiver skips indexes it has seen, and with
   * this numbering that loses no reading even if a redelivery is split differently.
   */
  private static List<Part> pieces(Part part) {
    List<Reading> readings = part.readings();
    long position = part.index() < 0 ? -(long) part.index() : (long) part.index() * PIECES;
    if (readings.size() < 2
        || position % PIECES + readings.size() > PIECES
        || position + PIECES > Integer.MAX_VALUE) {
      return List.of(part);
    }
    int earlier = (int) -(position + tail(readings).size());
    return List.of(
        new Part(
            part.reception(),
            earlier,
            part.received(),
            part.algorithm(),
            head(readings),
            0,
            List.of(),
            null),
        new Part(
            part.reception(),
            part.index(),
            part.received(),
            part.algorithm(),
            tail(readings),
            part.dropped(),
            part.rejected(),
            part.closing()));
  }

  private static ReceptionReport withoutDetails(ReceptionReport report, String cause) {
    if (!(report instanceof ReceptionReport.Outcome outcome)) {
      return new ReceptionReport.Failure(report.reception(), cause);
    }
    UploadCompletion closing = outcome.closing();
    return new ReceptionReport.Outcome(
        outcome.reception(),
        outcome.part(),
        outcome.stored(),
        outcome.duplicates(),
        outcome.dropped(),
        outcome.rejected(),
        outcome.errors().isEmpty()
            ? List.of()
            : List.of(new ReceptionReport.LineError(0, "See the quarantine. " + cause, null)),
        closing == null || closing.execution() == null
            ? closing
            : new UploadCompletion(closing.parts(), cause, null));
  }

  private static Match withoutRow(Match match, String cause) {
    return new Match(
        match.subscription(),
        match.sequence(),
        match.kind(),
        match.reason(),
        "The row and the parameters are left out. " + cause,
        match.time(),
        match.subjects(),
        match.involved(),
        match.key(),
        match.row() == null ? null : "{}",
        match.version(),
        match.params() == null ? null : "{}",
        match.late());
  }

  private static <T> List<T> head(List<T> all) {
    return all.subList(0, all.size() / 2);
  }

  private static <T> List<T> tail(List<T> all) {
    return all.subList(all.size() / 2, all.size());
  }
}
