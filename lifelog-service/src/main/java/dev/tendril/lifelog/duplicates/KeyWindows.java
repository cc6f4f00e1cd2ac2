package dev.tendril.lifelog.duplicates;

import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.LifelogChange;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@link KeyWindow} for each of some subjects, as of one number of the change log. Keys are added
 * only from the log, so it makes no difference which instance stored a reading, whether a write was
 * rolled back, or which file the reading has since moved to.
 */
final class KeyWindows {
  private final Map<SubjectId, KeyWindow> bySubject = new HashMap<>();
  private long number;
  private long bytes;

  KeyWindows(long number) {
    this.number = number;
  }

  long number() {
    return number;
  }

  long bytes() {
    return bytes;
  }

  @Nullable KeyWindow of(SubjectId subject) {
    return bySubject.get(subject);
  }

  /** The window must be complete as of {@link #number}. */
  void put(SubjectId subject, KeyWindow window) {
    remove(subject);
    bySubject.put(subject, window);
    bytes += window.bytes();
  }

  void putAll(KeyWindows others) {
    others.bySubject.forEach(this::put);
  }

  void remove(SubjectId subject) {
    KeyWindow removed = bySubject.remove(subject);
    bytes -= removed == null ? 0 : removed.bytes();
  }

  void clear() {
    bySubject.clear();
    bytes = 0;
  }

  /** Applies the log up to a number. Call it under the writer's lock. */
  void catchUp(ChangeLogReader log, long head) {
    try {
      if (!bySubject.isEmpty()) {
        log.between(number, head).forEach(set -> set.entries().forEach(this::apply));
      }
    } catch (ChangeLogReader.PrunedException e) {
      clear();
    }
    number = head;
  }

  private void apply(LifelogChange change) {
    if (change instanceof LifelogChange.AddedBatch batch) {
      add(batch.type(), batch.readings());
    } else if (change instanceof LifelogChange.Purged purged) {
      remove(purged.subject());
    } else if (change instanceof LifelogChange.Revised revised && revised.after() == null) {
      // An expired reading is logged like an erased one, but stops counting as a duplicate.
      KeyWindow window = of(revised.subject());
      if (window != null) {
        window.startAfter(EpochMicros.of(revised.time()));
      }
    }
  }

  private void add(String type, ReadingColumns readings) {
    @Nullable KeyWindow[] windows = new KeyWindow[readings.subjects().size()];
    for (int subject = 0; subject < windows.length; subject++) {
      windows[subject] = of(new SubjectId(type, readings.subjects().get(subject)));
    }
    for (int row = 0; row < readings.size(); row++) {
      KeyWindow window = windows[readings.subjectIndex(row)];
      if (window != null) {
        bytes -= window.bytes();
        window.add(readings.timeMicros(row), readings.identity(row));
        bytes += window.bytes();
      }
    }
  }
}
