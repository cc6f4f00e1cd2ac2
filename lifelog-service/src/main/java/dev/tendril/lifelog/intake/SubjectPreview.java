package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import dev.tendril.model.columns.ColumnType;
import dev.tendril.model.columns.ItemColumn;
import dev.tendril.model.columns.ReadingColumns;
import java.time.Instant;
import java.util.BitSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows a copy of one subject's state through a batch, a reading at a time, before the batch is
 * logged. Custody is what is known of the agents that relay the subject's readings.
 */
final class SubjectPreview {
  private final SubjectId id;
  private final Set<String> staticProperties;
  private @Nullable SubjectState state;
  private @Nullable SubjectRelayState custody;
  private boolean justReturned;

  private SubjectPreview(CachedSubject subject, Set<String> staticProperties) {
    this.staticProperties = staticProperties;
    id = subject.id();
    state = subject.state();
    custody = subject.custody();
  }

  /**
   * Gives previews, by subject index, for only the subjects that agents relay, that are out of
   * service, or whose state this batch could make too large.
   */
  static @Nullable SubjectPreview[] whereNeeded(
      ReadingColumns readings, AdmittedRows rows, Set<String> staticProperties) {
    @Nullable SubjectPreview[] previews = new SubjectPreview[readings.subjects().size()];
    long room = SubjectState.LARGEST - largestGrowth(readings);
    BitSet seen = new BitSet();
    for (int row = 0; row < readings.size(); row++) {
      int index = readings.subjectIndex(row);
      if (previews[index] == null && !rows.dropped(row) && !rows.postponed(row)) {
        if (readings.marks(row) != null || (!seen.get(index) && special(rows.subject(row), room))) {
          previews[index] = new SubjectPreview(rows.subject(row), staticProperties);
        }
        seen.set(index);
      }
    }
    return previews;
  }

  /** Takes a new reading, unless that would make the state too large. */
  boolean add(Reading reading, Instant received) {
    Instant time = reading.time();
    ItemValues values = reading.values();
    SubjectState after =
        state == null
            ? SubjectState.of(id, time, received, values)
            : state.with(time, received, values);
    if (state != null && after.outgrows(state)) {
      return false;
    }
    justReturned =
        state != null
            && state.outOfServiceSince() != null
            && (!after.outOfService(staticProperties)
                || state.returnsToService(time, received, values, staticProperties));
    custody = custodyAfter(reading, received, true);
    state = justReturned ? after.withOutOfServiceSince(null) : after;
    return true;
  }

  /** Takes a duplicate, and returns whether it changed custody. */
  boolean repeat(Reading reading, Instant received) {
    SubjectRelayState before = custody;
    custody = custodyAfter(reading, received, false);
    return !Objects.equals(before, custody);
  }

  @Nullable SubjectRelayState custody() {
    return custody;
  }

  /** Whether the last reading added returned the subject to service. */
  boolean justReturned() {
    return justReturned;
  }

  private @Nullable SubjectRelayState custodyAfter(
      Reading reading, Instant received, boolean stored) {
    Instant at = SubjectState.effective(reading.time(), received);
    return SubjectRelayState.after(custody, state, at, reading.values(), reading.marks(), stored);
  }

  private static boolean special(CachedSubject subject, long room) {
    SubjectState state = subject.state();
    return subject.custody() != null
        || (state != null && state.outOfServiceSince() != null)
        || (state == null ? 0 : state.values().footprint()) > room;
  }

  /** The most that the batch can add to a state: the largest value of every column. */
  private static long largestGrowth(ReadingColumns readings) {
    long bytes = 0;
    for (ItemColumn column : readings.columns()) {
      boolean sizesVary = column.type() == ColumnType.TEXT || column.type() == ColumnType.JSON;
      int largest = 0;
      for (int index = 0; index < (sizesVary ? column.size() : 1); index++) {
        largest = Math.max(largest, ItemValues.footprint(column.value(index)));
      }
      bytes += largest;
    }
    return bytes;
  }
}
