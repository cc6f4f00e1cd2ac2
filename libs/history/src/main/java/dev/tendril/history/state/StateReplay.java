package dev.tendril.history.state;

import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.columns.ItemColumn;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import dev.tendril.model.events.LifelogChange.CustodyChanged;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Applies logged changes to subjects. The writer and all readers use it, so they agree. Only added
 * readings and changes of custody (which agents relay a subject) are replayed: the writer saves any
 * other change of state in the commit that logs it.
 */
public final class StateReplay {
  private StateReplay() {}

  /** The types of the subjects that a replay of the set changes. */
  public static Set<String> typesOf(ChangeSet set) {
    Set<String> types = new HashSet<>();
    for (LifelogChange change : set.entries()) {
      if (change instanceof AddedBatch batch) {
        types.add(batch.type());
      } else if (change instanceof CustodyChanged changed) {
        types.add(changed.subject().type());
      }
    }
    return types;
  }

  /** The subjects that {@link #apply} changes. */
  public static List<SubjectId> subjectsOf(LifelogChange change) {
    if (change instanceof AddedBatch batch) {
      return batch.readings().subjects().stream()
          .map(id -> new SubjectId(batch.type(), id))
          .toList();
    }
    return change instanceof CustodyChanged changed ? List.of(changed.subject()) : List.of();
  }

  /**
   * Passes on each subject that the change concerns, as it is afterwards.
   *
   * @param before gives a subject as it is before the change, or null to leave it out
   */
  public static void apply(
      LifelogChange change,
      Function<SubjectId, @Nullable StoredSubject> before,
      Consumer<StoredSubject> after) {
    if (change instanceof AddedBatch batch) {
      add(batch, before, after);
    } else if (change instanceof CustodyChanged changed) {
      StoredSubject subject = before.apply(changed.subject());
      if (subject != null) {
        after.accept(subject.withCustody(changed.custody()));
      }
    }
  }

  private static void add(
      AddedBatch batch,
      Function<SubjectId, @Nullable StoredSubject> before,
      Consumer<StoredSubject> after) {
    ReadingColumns readings = batch.readings();
    List<String> ids = readings.subjects();
    @Nullable SubjectUpdate[] updates = new SubjectUpdate[ids.size()];
    boolean wanted = false;
    for (int i = 0; i < updates.length; i++) {
      StoredSubject subject = before.apply(new SubjectId(batch.type(), ids.get(i)));
      if (subject != null) {
        updates[i] = new SubjectUpdate(subject, batch);
        wanted = true;
      }
    }
    if (!wanted) {
      return;
    }
    long itemNames = readings.columns().stream().map(ItemColumn::name).distinct().count();
    BitSet needed = new BitSet(readings.size());
    for (int row = readings.size() - 1; row >= 0; row--) {
      SubjectUpdate update = updates[readings.subjectIndex(row)];
      if (update != null && update.examine(row, readings.itemCount(row) == itemNames)) {
        needed.set(row);
      }
    }
    for (int row = needed.nextSetBit(0); row >= 0; row = needed.nextSetBit(row + 1)) {
      SubjectUpdate update = updates[readings.subjectIndex(row)];
      if (update != null) {
        update.merge(row);
      }
    }
    for (SubjectUpdate update : updates) {
      if (update != null) {
        after.accept(update.result());
      }
    }
  }

  /** One subject's way through a batch. It reads the values of only those rows that can matter. */
  private static final class SubjectUpdate {
    private final StoredSubject before;
    private final AddedBatch batch;
    private @Nullable SubjectState state;
    private long earliest;
    private long latest;
    private int lastRow;

    /** The newest time among the examined rows that have every item of the batch. */
    private @Nullable Instant complete;

    SubjectUpdate(StoredSubject before, AddedBatch batch) {
      this.before = before;
      this.batch = batch;
      state = before.state();
      earliest = before.earliest();
      latest = before.latest();
    }

    /** Takes the rows last first. Returns false if a later row replaces all values of this one. */
    boolean examine(int row, boolean hasEveryItem) {
      long micros = batch.readings().timeMicros(row);
      earliest = Math.min(earliest, micros);
      latest = Math.max(latest, micros);
      lastRow = Math.max(lastRow, row);
      Instant time = SubjectState.effective(batch.readings().time(row), batch.received(row));
      if (complete != null && !time.isAfter(complete)) {
        return false;
      }
      if (hasEveryItem) {
        complete = time;
      }
      return true;
    }

    void merge(int row) {
      Instant time = batch.readings().time(row);
      ItemValues values = batch.readings().values(row);
      state =
          state == null
              ? SubjectState.of(before.id(), time, batch.received(row), values)
              : state.with(time, batch.received(row), values);
    }

    StoredSubject result() {
      return new StoredSubject(
          before.key(),
          before.id(),
          state,
          batch.custodyAfter(lastRow),
          state == null ? null : state.outOfServiceSince(),
          earliest,
          latest);
    }
  }
}
