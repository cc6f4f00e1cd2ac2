package dev.tendril.query.watchdogs;

import dev.tendril.dpl.watching.SubscriptionValidator;
import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchRequest;
import dev.tendril.platform.persistence.StatementBatch;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Stores watches, the subscriptions to a watchdog (standing query). Any instance may request a
 * start or end, which the watchdog's instance carries out. Writers lock the watchdog's row first.
 */
@Component
final class WatchdogSubscriptionRepository {
  private final JdbcClient db;
  private final LifelogReader lifelog;
  private final WatchdogLeaseRepository engines;
  private final TransactionTemplate transaction;

  WatchdogSubscriptionRepository(
      JdbcClient db,
      LifelogReader lifelog,
      WatchdogLeaseRepository engines,
      TransactionTemplate transaction) {
    this.db = db;
    this.lifelog = lifelog;
    this.engines = engines;
    this.transaction = transaction;
  }

  /** {@code engine} is where the watchdog is to run, unless it exists already. */
  void requestStart(
      String subscription, WatchdogTarget target, String engine, WatchRequest request) {
    String[] concerns =
        Stream.of(request.self(), request.caller().subject(), request.reader().subject())
            .filter(Objects::nonNull)
            .map(ApiCaller::ownerOf)
            .toArray(String[]::new);
    String asker =
        target.query() == null || request.caller().admin() ? null : request.caller().owner();
    transaction.executeWithoutResult(
        status -> {
          if (asker != null) {
            checkQuota(asker, target);
          }
          engines.createOrLock(engine);
          db.sql(
                  """
                  INSERT INTO watchdogs AS held (id, target, engine) VALUES (?, ?::jsonb, ?)
                  ON CONFLICT (id) DO UPDATE SET asked = held.asked + 1
                  """)
              .params(target.id(), JsonMappers.TEXT.writeValueAsString(target), engine)
              .update();
          db.sql(
                  """
                  INSERT INTO watches (subscription, watchdog, request, concerns, asker, earliest)
                  VALUES (?, ?, ?::jsonb, ?, ?, ?) ON CONFLICT DO NOTHING
                  """)
              .params(
                  subscription, target.id(), JsonMappers.TEXT.writeValueAsString(request), concerns)
              .param(asker)
              .param(lifelog.head())
              .update();
        });
  }

  void requestEnd(String subscription, String reason) {
    transaction.executeWithoutResult(
        status -> {
          db.sql(
                  """
                  UPDATE watchdogs SET asked = asked + 1
                  WHERE id = (SELECT watchdog FROM watches WHERE subscription = ?)
                  """)
              .param(subscription)
              .update();
          db.sql("UPDATE watches SET ending = ? WHERE subscription = ?")
              .params(reason, subscription)
              .update();
        });
  }

  Optional<WatchedSubscription> find(String subscription) {
    return select("subscription = ANY (?)", List.of(subscription)).stream().findFirst();
  }

  /** The watches that have been started, including those with a pending request to end. */
  List<WatchedSubscription> installed(List<String> watchdogs) {
    return select("watchdog = ANY (?) AND state <> 'pending'", watchdogs);
  }

  /** The watches with a pending request to start or to end. */
  List<WatchedSubscription> waiting(List<String> watchdogs) {
    return select("watchdog = ANY (?) AND (state = 'pending' OR ending IS NOT NULL)", watchdogs);
  }

  /** The subscriptions that name the subject and were requested before this change number. */
  List<String> concerning(SubjectId subject, long before) {
    String sql = "SELECT subscription FROM watches WHERE ? = ANY (concerns) AND earliest < ?";
    return db.sql(sql).params(ApiCaller.ownerOf(subject), before).query(String.class).list();
  }

  void update(StatementBatch batch, Collection<WatchedSubscription> watches) {
    if (!watches.isEmpty()) {
      batch.add(
          """
          UPDATE watches SET state = new.state, reason = new.reason, start = new.start::bigint,
            params = new.params, sequence = new.sequence::bigint,
            verdict_revision = new.revision::bigint
          FROM unnest(?::text[], ?::text[], ?::text[], ?::text[], ?::text[], ?::text[], ?::text[])
            AS new (subscription, state, reason, start, params, sequence, revision)
          WHERE watches.subscription = new.subscription
          """,
          column(watches, watch -> watch.subscription),
          column(watches, watch -> watch.state),
          column(watches, watch -> watch.reason),
          column(watches, watch -> watch.start),
          column(watches, watch -> watch.params),
          column(watches, watch -> watch.sequence),
          column(watches, watch -> watch.verdictRevision));
    }
  }

  void delete(StatementBatch batch, Collection<String> subscriptions) {
    if (!subscriptions.isEmpty()) {
      String sql = "DELETE FROM watches WHERE subscription = ANY (?)";
      batch.add(sql, (Object) subscriptions.toArray(String[]::new));
    }
  }

  private void checkQuota(String asker, WatchdogTarget target) {
    db.sql("SELECT FROM pg_advisory_xact_lock(hashtextextended('watches ' || ?, 0))")
        .param(asker)
        .query(row -> {});
    String count =
        "SELECT count(DISTINCT watchdog) FROM watches WHERE asker = ? AND watchdog <> ? AND ending IS NULL";
    long others = db.sql(count).params(asker, target.id()).query(Long.class).single();
    SubscriptionValidator.checkQueryLimit(others);
  }

  private List<WatchedSubscription> select(String condition, List<String> values) {
    return db.sql("SELECT * FROM watches WHERE " + condition + " ORDER BY earliest, subscription")
        .param(values.toArray(String[]::new))
        .query((row, index) -> new WatchedSubscription(row))
        .list();
  }

  private static String[] column(
      Collection<WatchedSubscription> watches, Function<WatchedSubscription, ?> field) {
    return watches.stream()
        .map(watch -> Objects.toString(field.apply(watch), null))
        .toArray(String[]::new);
  }
}
