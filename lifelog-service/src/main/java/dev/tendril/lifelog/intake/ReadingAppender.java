package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.duplicates.DuplicateCheck;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.model.SubjectState;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.LifelogChange;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of each row of a batch, in order, and logs those that are stored. */
final class ReadingAppender {
  private final LifelogTransaction tx;
  private final IncomingReadings incoming;
  private final AdmittedRows rows;
  private final DuplicateCheck.Result checked;
  private final ReadingColumns readings;
  private final AddedBatchBuilder added;
  private final Set<String> statics;

  /** By subject index; null for most subjects, whose rows need no more than storing. */
  private final @Nullable SubjectPreview[] previews;

  /** Of each group of equal rows the first, once one of the group is stored. */
  private final BitSet stored = new BitSet();

  ReadingAppender(
      LifelogTransaction tx,
      IncomingReadings incoming,
      AdmittedRows rows,
      DuplicateCheck.Result checked) {
    this.tx = tx;
    this.incoming = incoming;
    this.rows = rows;
    this.checked = checked;
    readings = tx.types().spelled(rows.type(), incoming.readings());
    added = new AddedBatchBuilder(tx, rows.type(), incoming.source(), readings);
    statics = tx.types().catalog().staticProperties(rows.type().name());
    previews = SubjectPreview.whereNeeded(readings, rows, statics);
  }

  /** Fills in the outcomes, which are those of the incoming parts. */
  void append(List<PartOutcome> outcomes) {
    for (int part = 0; part < outcomes.size(); part++) {
      PartOutcome outcome = outcomes.get(part);
      for (int row = incoming.start(part);
          row < incoming.end(part) && !outcome.redelivered;
          row++) {
        append(row, row - incoming.start(part), outcome);
      }
    }
    added.log();
  }

  private void append(int row, int place, PartOutcome outcome) {
    SubjectPreview preview = previews[readings.subjectIndex(row)];
    if (rows.dropped(row)) {
      outcome.dropped++;
    } else if (rows.postponed(row)) {
      outcome.undecided.set(place);
      outcome.lackedMemory |= !rows.awaitsPurge(row);
    } else if (checked.undecided().get(row)) {
      outcome.undecided.set(place);
    } else if (checked.duplicates().get(row) || stored.get(incoming.firstEqualTo(row))) {
      outcome.duplicates++;
      if (preview != null && preview.repeat(readings.get(row), outcome.part.received())) {
        added.log();
        tx.log(new LifelogChange.CustodyChanged(rows.subject(row).id(), preview.custody()));
      }
    } else if (preview != null && !preview.add(readings.get(row), outcome.part.received())) {
      outcome.refused.add(place);
    } else {
      outcome.stored++;
      stored.set(incoming.firstEqualTo(row));
      added.add(row, outcome.part, preview == null ? null : preview.custody());
      if (preview != null && preview.justReturned()) {
        returnToService(rows.subject(row));
      }
    }
  }

  /** Clears the out-of-service mark for good, so it does not return if this reading is erased. */
  private void returnToService(CachedSubject subject) {
    added.log();
    SubjectState state = Objects.requireNonNull(subject.state());
    SubjectState inService = state.withOutOfServiceSince(null);
    tx.subjects().setState(subject, inService);
    if (state.outOfService(statics)) {
      // The reading is older than the mark, so log consumers could not tell that it is cleared.
      tx.log(new LifelogChange.StateReplaced(subject.id(), inService));
    }
  }
}
