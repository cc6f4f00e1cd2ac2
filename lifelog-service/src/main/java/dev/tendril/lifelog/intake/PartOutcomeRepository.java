package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.model.events.Batch.Part;
import dev.tendril.platform.JdbcColumnConverter;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stores the counts of each part (chunk) of an upload, so a redelivery reports the same counts. */
@Component
final class PartOutcomeRepository implements OutcomeStore {
  private final JdbcClient db;
  private final DeferredReadingRepository deferred;

  /** Spares most commits a query. The writer's lock guards it. */
  private boolean piecesMayWait = true;

  PartOutcomeRepository(JdbcClient db, DeferredReadingRepository deferred) {
    this.db = db;
    this.deferred = deferred;
  }

  @Override
  public void restore(List<PartOutcome> outcomes) {
    RowCallbackHandler rows = row -> read(row, outcomes.get(row.getInt("place") - 1));
    db.sql(
            """
            SELECT place, o.* FROM unnest(?::text[], ?::integer[]) WITH ORDINALITY w (reception, part, place),
            LATERAL (SELECT * FROM outcomes WHERE reception = w.reception AND part = w.part LIMIT 1) o
            """)
        .params(receptions(outcomes), ints(outcomes, each -> each.part.index()))
        .query(rows);
  }

  @Override
  public void save(LifelogTransaction tx, IncomingReadings incoming, List<PartOutcome> outcomes) {
    defer(tx, incoming, outcomes);
    tx.atCommit(
        """
        INSERT INTO outcomes (committed, reception, part, stored, duplicates, dropped)
        SELECT ?, * FROM unnest(?::text[], ?::integer[], ?::integer[], ?::integer[], ?::integer[])
        """,
        JdbcColumnConverter.timestamp(tx.now()),
        receptions(outcomes),
        ints(outcomes, each -> each.part.index()),
        ints(outcomes, each -> each.stored),
        ints(outcomes, each -> each.duplicates),
        ints(outcomes, each -> each.dropped));
    for (PartOutcome outcome : outcomes) {
      if (outcome.deferred || !outcome.refused.isEmpty()) {
        tx.atCommit(
            "UPDATE outcomes SET refused = ?, deferred = ? WHERE reception = ? AND part = ?",
            outcome.refused.stream().mapToInt(Integer::intValue).toArray(),
            outcome.deferred,
            outcome.part.reception(),
            outcome.part.index());
      }
    }
  }

  /** Puts aside the parts with undecided readings, and those that must be reported after one. */
  private void defer(LifelogTransaction tx, IncomingReadings incoming, List<PartOutcome> outcomes) {
    Set<String> behindPieces = new HashSet<>();
    if (piecesMayWait || !tx.cachesValid()) {
      behindPieces.addAll(deferred.receptionsWithPieces());
    }
    for (PartOutcome outcome : outcomes) {
      Part part = outcome.part;
      outcome.deferred = !outcome.undecided.isEmpty() || behindPieces.contains(part.reception());
      if (outcome.deferred) {
        deferred.add(incoming.batchOf(outcome.remainder()), outcome.stored, outcome.duplicates);
        if (part.index() < 0) {
          behindPieces.add(part.reception());
        }
      }
    }
    piecesMayWait = !behindPieces.isEmpty();
  }

  private static void read(ResultSet row, PartOutcome outcome) throws SQLException {
    outcome.redelivered = true;
    outcome.deferred = row.getBoolean("deferred");
    outcome.stored = row.getInt("stored");
    outcome.duplicates = row.getInt("duplicates");
    outcome.dropped = row.getInt("dropped");
    Array refused = row.getArray("refused");
    if (refused != null) {
      outcome.refused.addAll(List.of((Integer[]) refused.getArray()));
    }
  }

  private static String[] receptions(List<PartOutcome> outcomes) {
    return outcomes.stream().map(each -> each.part.reception()).toArray(String[]::new);
  }

  private static int[] ints(List<PartOutcome> outcomes, ToIntFunction<PartOutcome> field) {
    return outcomes.stream().mapToInt(field).toArray();
  }
}
