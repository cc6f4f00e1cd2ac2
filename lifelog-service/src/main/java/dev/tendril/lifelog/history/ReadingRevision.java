package dev.tendril.lifelog.history;

import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.LifelogChange;

/** A stored reading before and after a correction, an erasure or a restoration. */
record ReadingRevision(LoggedReading before, LoggedReading after) {
  static ReadingRevision erasing(LoggedReading reading, boolean erased) {
    return new ReadingRevision(reading, reading.with(reading.values(), erased));
  }

  SubjectId subject() {
    return before.subject();
  }

  /** False if the reading was erased, and still is. */
  boolean visible() {
    return !before.erased() || !after.erased();
  }

  LifelogChange.Revised logEntry() {
    return logEntry(false);
  }

  /** The entry for a reading that retention deletes. */
  LifelogChange.Revised expiryLogEntry() {
    return logEntry(true);
  }

  private LifelogChange.Revised logEntry(boolean expired) {
    return new LifelogChange.Revised(
        subject(),
        before.source(),
        before.time(),
        before.erased() ? null : before.values(),
        after.erased() ? null : after.values(),
        expired);
  }
}
