package dev.tendril.lifelog.purge;

import com.google.common.collect.Lists;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.Purge;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.broker.DeadLetterRepository;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Removes a deleted subject's rows. They are already hidden, so this need not block writers. */
@Component
final class PurgedDataCleaner {
  private static final int CHUNK_SIZE = 10_000;
  private static final int SETS_A_COMMIT = 100;

  private final JdbcClient db;
  private final TransactionTemplate transaction;
  private final DeadLetterRepository deadLetters;

  PurgedDataCleaner(
      JdbcClient db, TransactionTemplate transaction, DeadLetterRepository deadLetters) {
    this.db = db;
    this.transaction = transaction;
    this.deadLetters = deadLetters;
  }

  void deleteReadings(long subject) {
    String sql =
        "DELETE FROM readings WHERE ctid = ANY (ARRAY(SELECT ctid FROM readings WHERE subject = ? LIMIT ?))";
    int deleted;
    do {
      deleted = db.sql(sql).params(subject, CHUNK_SIZE).update();
    } while (deleted > 0);
  }

  /** Removes the subject's data from the change log and the dead letters. */
  void scrub(long subject, Purge purge) {
    List<Long> numbers =
        db.sql(
                "SELECT number FROM changes WHERE number = ? OR (number < ? AND ? = ANY (subjects)) ORDER BY 1")
            .params(purge.number(), purge.number(), subject)
            .query((row, index) -> row.getLong(1))
            .list();
    for (List<Long> some : Lists.partition(numbers, SETS_A_COMMIT)) {
      transaction.executeWithoutResult(
          status -> some.forEach(number -> removeFromChangeSet(number, subject, purge.subject())));
    }
    deadLetters.scrub(Batch.class, batch -> Optional.of(batch.without(purge.subject())));
  }

  private static boolean concerns(LifelogChange change, SubjectId subject) {
    return (change instanceof LifelogChange.OfSubject own && own.subject().equals(subject))
        || (change instanceof LifelogChange.CustodyChanged marked
            && marked.subject().equals(subject));
  }

  private void removeFromChangeSet(long number, long key, SubjectId subject) {
    ChangeSet set =
        db.sql("SELECT body FROM changes WHERE number = ? FOR UPDATE")
            .param(number)
            .query(
                (row, index) -> SmileMessageCodec.SMILE.readValue(row.getBytes(1), ChangeSet.class))
            .optional()
            .orElse(null);
    if (set != null) {
      var rest = set.changes().stream().filter(change -> !concerns(change, subject)).toList();
      byte[] body =
          SmileMessageCodec.SMILE.writeValueAsBytes(new ChangeSet(number, set.committed(), rest));
      db.sql("UPDATE changes SET body = ?, subjects = array_remove(subjects, ?) WHERE number = ?")
          .params(body, key, number)
          .update();
    }
  }
}
