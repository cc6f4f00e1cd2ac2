package dev.tendril.lifelog.duplicates;

import dev.tendril.history.LifelogReader;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.model.columns.ReadingColumns;
import java.util.BitSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of one batch that are already stored. Call {@link #attempt} in a write. If that
 * gives no answer, end the write, call {@link #fetch}, and try again in a new one.
 */
public final class DuplicateCheck {
  /**
   * Sets of rows.
   *
   * @param undecided could be in a file of stored readings that cannot be read at present
   */
  public record Result(BitSet duplicates, BitSet undecided) {}

  private final KeyCache cache;
  private final LifelogReader reader;
  private final ReadingColumns readings;

  /** By index, the subjects that ever missed. It only grows, so evictions cannot starve a batch. */
  private final BitSet missedSubjects = new BitSet();

  private final BitSet fetchedRows = new BitSet();
  private @Nullable KeyFetch fetch;

  DuplicateCheck(KeyCache cache, LifelogReader reader, ReadingColumns readings) {
    this.cache = cache;
    this.reader = reader;
    this.readings = readings;
  }

  /**
   * Finds which readings are already stored. Empty if stored keys must be fetched first.
   *
   * @param rows those to check, each between its subject's earliest and latest stored readings
   */
  public Optional<Result> attempt(
      LifelogTransaction tx, BitSet rows, IntFunction<CachedSubject> subjectOfRow) {
    Result result = new Result(new BitSet(), new BitSet());
    if (rows.isEmpty()) {
      return Optional.of(result);
    }
    long head = tx.number() - 1;
    cache.catchUp(head, fetch);
    boolean missed = false;
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      if (!decide(row, subjectOfRow.apply(row), result)) {
        missedSubjects.set(readings.subjectIndex(row));
        missed = true;
      }
    }
    if (missed) {
      plan(head, rows, subjectOfRow);
      return Optional.empty();
    }
    if (fetch != null) {
      cache.keep(fetch);
      fetch = null;
    }
    return Optional.of(result);
  }

  /** Reads the keys that the last attempt lacked. */
  public void fetch() {
    Objects.requireNonNull(fetch).run(reader);
  }

  /** Returns false if the keys at hand do not cover the row. */
  private boolean decide(int row, CachedSubject subject, Result result) {
    long time = readings.timeMicros(row);
    KeyFetch own = fetchedRows.get(row) ? fetch : null;
    KeyWindow window = own == null ? cache.windowOf(subject.id()) : own.windows().of(subject.id());
    if (window == null || !window.covers(time)) {
      return false;
    }
    if (window.contains(time, readings.identity(row))) {
      result.duplicates().set(row);
    } else if (own != null && own.mayHaveMissed(subject.id().id(), time)) {
      result.undecided().set(row);
    }
    return true;
  }

  private void plan(long head, BitSet rows, IntFunction<CachedSubject> subjectOfRow) {
    fetchedRows.clear();
    rows.stream()
        .filter(row -> missedSubjects.get(readings.subjectIndex(row)))
        .forEach(fetchedRows::set);
    Set<CachedSubject> subjects =
        fetchedRows.stream().mapToObj(subjectOfRow).collect(Collectors.toSet());
    long[] times = fetchedRows.stream().mapToLong(readings::timeMicros).sorted().toArray();
    fetch = new KeyFetch(cache, head, subjects, times);
  }
}
