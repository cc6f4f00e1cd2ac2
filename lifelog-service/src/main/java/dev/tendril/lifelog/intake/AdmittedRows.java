package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.lifelog.journal.PurgeTombstone;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.model.columns.ReadingColumns;
import java.time.Instant;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The readings of a batch that may be stored, with their subjects, which are created if new. A
 * reading is left out if it is past its source's retention, or predates its subject's deletion.
 */
final class AdmittedRows {
  private final SubjectType type;
  private final ReadingColumns readings;
  private final BitSet dropped = new BitSet();
  private final BitSet postponed;
  private final BitSet awaitingPurge = new BitSet();
  private final BitSet withinSpan = new BitSet();
  private final @Nullable CachedSubject[] subjects;

  /**
   * @param postponed the rows left for a later commit. It adds those whose subjects' states do not
   *     fit in memory, and those that {@link #awaitsPurge}.
   */
  AdmittedRows(LifelogTransaction tx, IncomingReadings incoming, BitSet postponed) {
    this.postponed = postponed;
    type = tx.types().getOrCreate(incoming.type());
    readings = incoming.readings();
    List<SubjectId> ids =
        readings.subjects().stream().map(id -> new SubjectId(type.name(), id)).toList();
    Set<SubjectId> admitted = new LinkedHashSet<>(ids);
    Map<SubjectId, PurgeTombstone> tombstones = tx.tombstones().of(admitted);
    if (!tombstones.isEmpty() || !postponed.isEmpty() || incoming.anyExpired(tx.now())) {
      drop(incoming, incoming.oldestKept(tx.now()), ids, tombstones);
      admitted.clear();
      for (int row = next(0); row < readings.size(); row = next(row + 1)) {
        if (!postponed.get(row)) {
          admitted.add(ids.get(readings.subjectIndex(row)));
        }
      }
    }
    Map<SubjectId, CachedSubject> cached = tx.subjects().getOrCreate(admitted);
    subjects = ids.stream().map(cached::get).toArray(CachedSubject[]::new);
    for (int row = next(0); row < readings.size(); row = next(row + 1)) {
      long time = readings.timeMicros(row);
      if (postponed.get(row) || subjects[readings.subjectIndex(row)] == null) {
        postponed.set(row);
      } else if (subject(row).earliest() <= time && time <= subject(row).latest()) {
        withinSpan.set(row);
      }
    }
  }

  SubjectType type() {
    return type;
  }

  boolean dropped(int row) {
    return dropped.get(row);
  }

  boolean postponed(int row) {
    return postponed.get(row);
  }

  /** Whether the row is postponed until a purge of its subject can tell if it is an old reading. */
  boolean awaitsPurge(int row) {
    return awaitingPurge.get(row);
  }

  /** The subject of a row that is neither dropped nor postponed. */
  CachedSubject subject(int row) {
    return Objects.requireNonNull(subjects[readings.subjectIndex(row)]);
  }

  /** The rows between their subjects' earliest and latest readings. No other is stored already. */
  BitSet withinSpan() {
    return withinSpan;
  }

  /**
   * Whether the range has rows, and none of them is dropped, postponed or could be stored already.
   */
  boolean plainlyNew(int start, int end) {
    return start < end
        && noneIn(dropped, start, end)
        && noneIn(postponed, start, end)
        && noneIn(withinSpan, start, end);
  }

  private void drop(
      IncomingReadings incoming,
      Instant oldestKept,
      List<SubjectId> ids,
      Map<SubjectId, PurgeTombstone> tombstones) {
    for (int part = 0; part < incoming.parts().size(); part++) {
      Instant received = incoming.parts().get(part).received();
      for (int row = incoming.start(part); row < incoming.end(part); row++) {
        PurgeTombstone tombstone = tombstones.get(ids.get(readings.subjectIndex(row)));
        if (readings.time(row).isBefore(oldestKept)
            || (tombstone != null && tombstone.blocks(readings.get(row), received))) {
          dropped.set(row);
        } else if (tombstone != null && tombstone.cannotYetDecide(readings.time(row))) {
          awaitingPurge.set(row);
          postponed.set(row);
        }
      }
    }
  }

  private int next(int row) {
    return dropped.nextClearBit(row);
  }

  private static boolean noneIn(BitSet rows, int start, int end) {
    int first = rows.nextSetBit(start);
    return first < 0 || first >= end;
  }
}
