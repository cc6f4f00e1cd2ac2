package dev.tendril.lifelog.intake;

import static dev.tendril.model.events.SmileMessageCodec.SMILE;

import dev.tendril.model.events.Batch;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Keeps readings that cannot be checked for duplicates because a file of stored readings is out of
 * reach. They wait here and not in their queue, so that their source's other readings go on. So do
 * readings whose subjects' states did not fit in memory beside those of their commit, and those
 * that an unfinished purge cannot yet tell from the ones it deletes.
 */
@Component
public final class DeferredReadingRepository {
  /**
   * @param version counts the changes to the row
   * @param batch has one part (a chunk of an upload), with only the readings that still wait
   * @param stored how many of the part's other readings were stored
   */
  record DeferredPart(long key, int version, Batch batch, int stored, int duplicates) {
    Batch.Part part() {
      return batch.parts().get(0);
    }
  }

  private final JdbcClient db;
  private final TransactionTemplate transaction;

  DeferredReadingRepository(JdbcClient db, TransactionTemplate transaction) {
    this.db = db;
    this.transaction = transaction;
  }

  /** Replaces each waiting batch with a copy that lacks a purged subject's old readings. */
  public void scrub(UnaryOperator<Batch> withoutPurged) {
    for (long key : keys("SELECT key FROM deferred_parts")) {
      transaction.executeWithoutResult(
          status ->
              lock(key)
                  .ifPresent(
                      old ->
                          update(
                              key, withoutPurged.apply(old.batch()), old.stored, old.duplicates)));
    }
  }

  void add(Batch batch, int stored, int duplicates) {
    Batch.Part part = batch.parts().get(0);
    db.sql(
            "INSERT INTO deferred_parts (reception, piece, body, stored, duplicates) VALUES (?, ?, ?, ?, ?)")
        .params(part.reception(), part.index() < 0)
        .params(SMILE.writeValueAsBytes(batch), stored, duplicates)
        .update();
  }

  /**
   * The uploads of which a piece waits. A part that is too large for one message comes in pieces,
   * and an upload counts as done without all but the last, so that one must not be reported first.
   */
  Set<String> receptionsWithPieces() {
    return db.sql("SELECT DISTINCT reception FROM deferred_parts WHERE piece")
        .query((row, index) -> row.getString(1))
        .set();
  }

  /** The keys of parts due for a try, longest due first, so that failing ones starve no others. */
  List<Long> due() {
    return keys(
        """
        SELECT key FROM deferred_parts
        WHERE retry <= now() AND (piece OR reception NOT IN (SELECT reception FROM deferred_parts WHERE piece))
        ORDER BY retry, key LIMIT 1000
        """);
  }

  /** Reads the part, and locks it until the caller's transaction ends, if there is one. */
  Optional<DeferredPart> lock(long key) {
    return db.sql("SELECT * FROM deferred_parts WHERE key = ? FOR UPDATE")
        .param(key)
        .query(
            (row, index) ->
                new DeferredPart(
                    key,
                    row.getInt("version"),
                    SMILE.readValue(row.getBytes("body"), Batch.class),
                    row.getInt("stored"),
                    row.getInt("duplicates")))
        .optional();
  }

  void update(long key, Batch batch, int stored, int duplicates) {
    db.sql(
            "UPDATE deferred_parts SET body = ?, stored = ?, duplicates = ?, version = version + 1 WHERE key = ?")
        .params(SMILE.writeValueAsBytes(batch), stored, duplicates, key)
        .update();
  }

  /** Delays the next try by a tenth of the wait so far, and at most a minute. */
  void postpone(long key) {
    db.sql(
            """
            UPDATE deferred_parts SET retry = now() + least((now() - since) / 10, interval '1 minute')
            WHERE key = ?
            """)
        .param(key)
        .update();
  }

  void delete(long key) {
    db.sql("DELETE FROM deferred_parts WHERE key = ?").param(key).update();
  }

  private List<Long> keys(String sql) {
    return db.sql(sql).query((row, index) -> row.getLong(1)).list();
  }
}
