package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.Batch.Part;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import dev.tendril.model.events.LifelogChange.AddedBatch.Run;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects rows of a batch, in order, and logs them as one entry of the change log. */
final class AddedBatchBuilder {
  private final LifelogTransaction tx;
  private final SubjectType type;
  private final String source;
  private final ReadingColumns readings;
  private final BitSet rows = new BitSet();
  private final List<Run> runs = new ArrayList<>();
  private final Map<Integer, SubjectRelayState> custody = new HashMap<>();
  private int size;
  private @Nullable Part lastPart;

  AddedBatchBuilder(
      LifelogTransaction tx, SubjectType type, String source, ReadingColumns readings) {
    this.tx = tx;
    this.type = type;
    this.source = source;
    this.readings = readings;
  }

  void add(int row, Part part, @Nullable SubjectRelayState custodyAfter) {
    if (lastPart != null
        && !(lastPart.received().equals(part.received())
            && lastPart.algorithm() == part.algorithm())) {
      endRun(lastPart);
    }
    lastPart = part;
    if (custodyAfter != null) {
      custody.put(size, custodyAfter);
    }
    rows.set(row);
    size++;
  }

  /** Logs the rows added since the last call, if any, which also updates their subjects' state. */
  void log() {
    if (lastPart == null) {
      return;
    }
    endRun(lastPart);
    ReadingColumns stored = readings.select(rows);
    tx.types().countKinds(type, stored);
    var batch = new AddedBatch(type.name(), source, stored, List.copyOf(runs), Map.copyOf(custody));
    tx.log(batch);
    rows.clear();
    runs.clear();
    custody.clear();
    size = 0;
    lastPart = null;
  }

  private void endRun(Part part) {
    runs.add(new Run(size, part.received(), part.algorithm()));
  }
}
