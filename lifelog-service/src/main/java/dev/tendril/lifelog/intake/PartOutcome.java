package dev.tendril.lifelog.intake;

import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.Batch.Part;
import dev.tendril.model.events.Batch.Rejected;
import dev.tendril.model.events.ReceptionReport;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** What became of the readings of one part (a chunk of an upload). */
final class PartOutcome {
  /** The most errors reported for one part. filter-service still stores every rejected reading. */
  private static final int ERRORS = 100;

  final Part part;
  int stored;
  int duplicates;
  int dropped;

  /** The places of readings refused because the subject's state would grow too large. */
  final List<Integer> refused = new ArrayList<>(0);

  /** The places of readings that cannot be checked for duplicates, or stored, in this commit. */
  final BitSet undecided = new BitSet(0);

  /** Whether some are undecided only because their subjects' states did not fit in memory. */
  boolean lackedMemory;

  /** Whether the part was handled before, so that these counts are those of that time. */
  boolean redelivered;

  /** Whether the part was put aside, so that {@link DeferredPartRetrier} reports it. */
  boolean deferred;

  PartOutcome(Part part) {
    this.part = part;
  }

  static int newlyStored(List<PartOutcome> outcomes) {
    return outcomes.stream().mapToInt(each -> each.redelivered ? 0 : each.stored).sum();
  }

  /** The part with only its undecided readings, and with the others' drops and rejections. */
  Part remainder() {
    ReadingColumns readings = part.readings().select(undecided);
    return with(readings, part.dropped() + dropped);
  }

  boolean anyRefused() {
    return !refused.isEmpty() && !part.readings().isEmpty();
  }

  /**
   * The part that returns refused readings to filter-service, which stores rejections. It forwards
   * the part here again without readings, which is harmless: the part is known by then.
   */
  Part forQuarantine() {
    return with(ReadingColumns.EMPTY, part.dropped());
  }

  ReceptionReport report(String type) {
    List<Rejected> rejected = rejected();
    return new ReceptionReport.Outcome(
        part.reception(),
        part.index(),
        stored,
        duplicates,
        dropped + part.dropped(),
        rejected.size(),
        rejected.isEmpty()
            ? List.of()
            : rejected.stream().limit(ERRORS).map(each -> error(type, each)).toList(),
        part.closing());
  }

  private Part with(ReadingColumns readings, int allDropped) {
    return new Part(
        part.reception(),
        part.index(),
        part.received(),
        part.algorithm(),
        readings,
        allDropped,
        rejected(),
        part.closing());
  }

  private List<Rejected> rejected() {
    if (refused.isEmpty()) {
      return part.rejected();
    }
    List<Rejected> rejected = new ArrayList<>(part.rejected());
    refused.stream()
        .filter(place -> place < part.readings().size())
        .map(part.readings()::get)
        .forEach(reading -> rejected.add(Rejected.of(reading, SubjectState.TOO_LARGE)));
    return rejected;
  }

  private static ReceptionReport.LineError error(String type, Rejected rejected) {
    String id = rejected.subject();
    return new ReceptionReport.LineError(
        rejected.line(), rejected.message(), id == null ? null : new SubjectId(type, id));
  }
}
