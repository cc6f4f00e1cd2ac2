package dev.tendril.history.log;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.FluentIterable;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.SmileMessageCodec;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads the log of changes to stored readings by SQL, so even while lifelog-service is down. */
@Component
public final class ChangeLogReader {
  /** The requested changes have been deleted from the log. Start again from a snapshot. */
  public static final class PrunedException extends RuntimeException {
    PrunedException(long number) {
      super("The change log no longer has number " + number);
    }
  }

  /** A row of the log, without its set if that was not wanted. */
  private record LogRow(long number, @Nullable ChangeSet set) {}

  /** About how many bytes of the log one read returns. */
  private static final int READ_BYTES = 1 << 20;

  private static final int READ_ROWS = 1_000;

  private static final String ROWS =
      """
      SELECT number, body FROM (
        SELECT number, body,
          sum(length(body)) OVER (ORDER BY number ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
        FROM (
          SELECT number, CASE WHEN ?::text[] IS NULL OR types && ?::text[] THEN body END AS body
          FROM lifelog.changes WHERE number > ? AND number <= ?
        ) wanted
      ) sized WHERE coalesce(before, 0) < ? ORDER BY number
      """;

  private final JdbcClient db;
  private final ChangeSetCache cache;

  public ChangeLogReader(JdbcClient db, ChangeSetCache cache) {
    this.db = db;
    this.cache = cache;
  }

  /** Whether this process has seen readings arrive in the last few seconds. */
  public boolean hasNewReadings() {
    return cache.hasNewReadings();
  }

  public LifelogHead head() {
    return db.sql("SELECT * FROM lifelog.head").query((row, index) -> LifelogHead.of(row)).single();
  }

  /**
   * Returns the next change sets after a number, in order, up to a size limit.
   *
   * @throws PrunedException if the first of them has been deleted
   */
  public List<ChangeSet> after(long number) {
    Deque<ChangeSet> sets = new ArrayDeque<>();
    long head = head().number();
    if (head > number) {
      read(number, head, null, sets);
    }
    return List.copyOf(sets);
  }

  /**
   * The change sets after one number and up to another that add readings of these types or change
   * their custody (which agents relay a subject), in order and in bounded memory. Other sets may be
   * among them. Iterating throws {@link PrunedException} if one has been deleted.
   *
   * @param types in their stored spelling
   */
  public Iterable<ChangeSet> between(long after, long last, Collection<String> types) {
    return sets(after, last, types.toArray(String[]::new));
  }

  /** Every change set after one number and up to another. */
  public Iterable<ChangeSet> between(long after, long last) {
    return sets(after, last, null);
  }

  /** The added readings and changes of custody in these change sets, of only these types. */
  public Iterable<LifelogChange> entries(long after, long last, Collection<String> types) {
    return FluentIterable.from(between(after, last, types))
        .transformAndConcat(ChangeSet::entries)
        .filter(
            change ->
                change instanceof LifelogChange.AddedBatch batch
                    ? types.contains(batch.type())
                    : change instanceof LifelogChange.CustodyChanged changed
                        && types.contains(changed.subject().type()));
  }

  private Iterable<ChangeSet> sets(long after, long last, String @Nullable [] types) {
    return () ->
        new AbstractIterator<>() {
          private final Deque<ChangeSet> ready = new ArrayDeque<>();
          private long reached = after;

          @Override
          protected @Nullable ChangeSet computeNext() {
            while (ready.isEmpty() && reached < last) {
              reached = read(reached, last, types, ready);
            }
            return ready.isEmpty() ? endOfData() : ready.remove();
          }
        };
  }

  /** Adds the next few sets, and returns the number reached. Null types stand for every set. */
  private long read(long after, long last, String @Nullable [] types, Deque<ChangeSet> into) {
    List<ChangeSet> cached = cache.after(after, last, READ_BYTES);
    if (!cached.isEmpty()) {
      into.addAll(cached);
      return after + cached.size();
    }
    long through = Math.min(Math.min(last, after + READ_ROWS), cache.nextHeld(after + 1) - 1);
    List<LogRow> rows =
        db.sql(ROWS)
            .param(types)
            .param(types)
            .params(after, through, READ_BYTES)
            .query((row, index) -> new LogRow(row.getLong(1), decode(row.getBytes(2))))
            .list();
    if (rows.isEmpty() || rows.get(0).number() != after + 1) {
      throw new PrunedException(after + 1);
    }
    for (LogRow row : rows) {
      if (row.set() != null) {
        cache.add(row.set());
        into.add(row.set());
      }
    }
    return after + rows.size();
  }

  private static @Nullable ChangeSet decode(byte @Nullable [] body) {
    return body == null ? null : SmileMessageCodec.SMILE.readValue(body, ChangeSet.class);
  }
}
