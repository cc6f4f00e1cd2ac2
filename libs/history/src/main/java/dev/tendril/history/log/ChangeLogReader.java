package dev.tendril.history.log;

import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.SmileMessageCodec;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Reads the log of changes to stored readings by SQL, so even while lifelog-service is down. */
@Component
public final class ChangeLogReader {
  /** The requested changes have been deleted from the log. Start again from a snapshot. */
  public static final class PrunedException extends RuntimeException {
    PrunedException(long number) {
      super("The change log no longer has number " + number);
    }
  }

  /** About how many bytes of the log one read returns. */
  private static final int READ_BYTES = 1 << 20;

  private final JdbcClient db;
  private final JdbcTemplate cursors;
  private final TransactionTemplate repeatable;

  ChangeLogReader(JdbcClient db, JdbcTemplate template, PlatformTransactionManager transactions) {
    this.db = db;
    cursors = new JdbcTemplate(Objects.requireNonNull(template.getDataSource()));
    cursors.setFetchSize(100); // A row may hold a megabyte.
    repeatable = new TransactionTemplate(transactions);
    repeatable.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    repeatable.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
  }

  public TypeCatalog catalog() {
    return new TypeCatalog(
        db.sql("SELECT * FROM published.types")
            .query((row, index) -> LifelogRowMappers.type(row))
            .list());
  }

  /** The number of the newest entry in the change log. */
  public long head() {
    return db.sql("SELECT number FROM published.head").query(Long.class).single();
  }

  /**
   * Runs work on a consistent snapshot of the lifelog. The work's own SQL joins the same new
   * repeatable-read transaction.
   */
  public <T> T snapshot(Function<LifelogSnapshot, T> work) {
    return Objects.requireNonNull(
        repeatable.execute(status -> work.apply(new LifelogSnapshot(head(), catalog(), cursors))));
  }

  /**
   * Returns the next change sets after a number, in order, up to a size limit.
   *
   * @throws PrunedException if the first of them has been deleted
   */
  public List<ChangeSet> after(long number) {
    long head = head();
    if (head <= number) {
      return List.of();
    }
    List<ChangeSet> sets =
        db.sql(
                """
                SELECT body FROM (
                  SELECT number, body, sum(length(body)) OVER (ORDER BY number) - length(body) AS before
                  FROM published.changes WHERE number > ? AND number <= ?
                ) sized WHERE before < ? ORDER BY number
                """)
            .params(number, number + 500, READ_BYTES)
            .query(
                (row, index) -> SmileMessageCodec.SMILE.readValue(row.getBytes(1), ChangeSet.class))
            .list();
    if (sets.isEmpty() || sets.get(0).number() != number + 1) {
      throw new PrunedException(number + 1);
    }
    return sets;
  }
}
