package dev.tendril.view.receptions;

import dev.tendril.model.events.Execution;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.FutureAwaiter;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import dev.tendril.platform.trust.HashFunctions;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Holds an execution (a query run sent with an upload) until the whole upload is stored, so that
 * the query sees those readings. The row is deleted only after the broker confirms, so after a
 * crash the query may run twice; the first result is kept.
 */
@Component
final class PostUploadQueryQueue {
  private static final int AT_ONCE = 200;

  private final JdbcClient db;
  private final TransactionTemplate transaction;
  private final BrokerClient broker;
  private final PeriodicTask queueing;
  private volatile boolean anyHeld;

  PostUploadQueryQueue(
      JdbcClient db,
      TransactionTemplate transaction,
      BrokerClient broker,
      PeriodicTaskScheduler scheduler) {
    this.db = db;
    this.transaction = transaction;
    this.broker = broker;
    queueing = scheduler.every(Duration.ofSeconds(1), "executions", this::queueReady);
  }

  /** Stores a deferred execution. Call in the transaction that stores the upload's last part. */
  void hold(Execution execution, int parts) {
    byte[][] subjects =
        Stream.of(execution.self(), execution.caller().subject())
            .filter(Objects::nonNull)
            .map(HashFunctions::tombstone)
            .toArray(byte[][]::new);
    db.sql("INSERT INTO executions VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING")
        .params(
            execution.reception(),
            parts,
            SmileMessageCodec.SMILE.writeValueAsBytes(execution),
            subjects)
        .update();
  }

  /** Call after committing parts of an upload. Does nothing while no execution is deferred. */
  void partsStored(boolean withExecution) {
    if (withExecution || anyHeld) {
      queueing.wakeUp();
    }
  }

  private void queueReady() {
    anyHeld = true;
    while (db.sql("SELECT EXISTS (SELECT FROM executions)").query(Boolean.class).single()) {
      if (!Boolean.TRUE.equals(transaction.execute(status -> queueSome()))) {
        return;
      }
    }
    anyHeld = false;
  }

  /** Queues one batch of ready executions. Those whose upload failed are dropped instead. */
  private boolean queueSome() {
    List<Optional<byte[]>> ready =
        db.sql(
                """
                DELETE FROM executions WHERE reception = ANY (ARRAY(
                  SELECT reception FROM executions e
                  WHERE e.parts <= (SELECT count(*) FROM parts p WHERE p.reception = e.reception AND part >= 0)
                    OR reception IN (SELECT reception FROM parts WHERE failure IS NOT NULL)
                  ORDER BY reception LIMIT ? FOR UPDATE SKIP LOCKED))
                RETURNING execution, EXISTS (
                  SELECT FROM parts p WHERE p.reception = executions.reception AND failure IS NOT NULL)
                """)
            .param(AT_ONCE)
            .query((row, index) -> Optional.ofNullable(row.getBoolean(2) ? null : row.getBytes(1)))
            .list();
    ready.stream()
        .flatMap(Optional::stream)
        .map(bytes -> SmileMessageCodec.SMILE.readValue(bytes, Execution.class))
        .map(execution -> broker.sendAsync(BrokerDestinations.EXECUTIONS, execution))
        .toList()
        .forEach(FutureAwaiter::await);
    return !ready.isEmpty();
  }
}
