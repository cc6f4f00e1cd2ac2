package dev.tendril.notification.subscriptions;

import static java.util.stream.Collectors.toMap;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.VerdictUpdate;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.persistence.StatementBatch;
import java.time.Clock;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BinaryOperator;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Stores each subscription's newest verdict (warning, unknown or clear) in its row. One statement
 * can then read an inbox with its verdict, and a warning survives an outage of query-service.
 */
@Component
public final class VerdictWriter {
  private final JdbcClient db;
  private final TransactionTemplate transactions;
  private final InboxChangeNotifier notifier;
  private final Clock clock;

  VerdictWriter(
      JdbcClient db, TransactionTemplate transactions, InboxChangeNotifier notifier, Clock clock) {
    this.db = db;
    this.transactions = transactions;
    this.notifier = notifier;
    this.clock = clock;
  }

  /** Stores the newer verdicts. The caller must hold their subscriptions' locks. */
  public void store(Collection<VerdictUpdate> verdicts) {
    StatementBatch batch = new StatementBatch();
    store(verdicts, batch);
    batch.run(db);
  }

  /** Like {@link #store(Collection)}, but only adds the statement to a batch. */
  public void store(Collection<VerdictUpdate> verdicts, StatementBatch batch) {
    if (verdicts.isEmpty()) {
      return;
    }
    var newer = BinaryOperator.maxBy(Comparator.comparingLong(VerdictUpdate::revision));
    var newest = verdicts.stream().collect(toMap(VerdictUpdate::subscription, it -> it, newer));
    batch.add(
        """
            UPDATE subscriptions s SET verdict = new.verdict, verdict_revision = new.revision,
              verdict_stored = ?, real_names = new."realNames", types = new.types, items = new.items
            FROM json_to_recordset(?::json) new (subscription uuid, revision bigint, verdict text,
              "realNames" text, types text[], items text[])
            WHERE s.id = new.subscription AND s.verdict_revision < new.revision AND s.ended IS NULL
            """,
        JdbcColumnConverter.timestamp(clock.instant()),
        JsonMappers.TEXT.writeValueAsString(newest.values()));
  }

  /** Stores newer verdicts and wakes their readers. Most are already stored, and take no lock. */
  void storeAndWake(List<VerdictUpdate> verdicts) {
    if (!verdicts.isEmpty()) {
      notifier.wake(Objects.requireNonNull(transactions.execute(status -> storeNewer(verdicts))));
    }
  }

  private List<UUID> storeNewer(List<VerdictUpdate> verdicts) {
    var behind =
        db.sql(
                """
            SELECT id FROM subscriptions s JOIN unnest(?::uuid[], ?::bigint[]) new (id, revision) USING (id)
            WHERE verdict_revision < revision AND ended IS NULL ORDER BY id FOR NO KEY UPDATE OF s
            """)
            .param(verdicts.stream().map(VerdictUpdate::subscription).toArray(String[]::new))
            .param(verdicts.stream().mapToLong(VerdictUpdate::revision).toArray())
            .query((row, index) -> row.getString(1))
            .set();
    store(verdicts.stream().filter(it -> behind.contains(it.subscription())).toList());
    return behind.stream().map(UUID::fromString).toList();
  }
}
