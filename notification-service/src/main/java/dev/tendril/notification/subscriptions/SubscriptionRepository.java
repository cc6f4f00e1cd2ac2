package dev.tendril.notification.subscriptions;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tendril.api.ApiException;
import dev.tendril.api.PagingParams;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.dens.storage.InboxLimits;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.WatchRequest;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.clients.QueryServiceClient;
import dev.tendril.subscriptions.OwnerSubscriptionLimit;
import dev.tendril.subscriptions.SubscriptionLookup;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Reads and writes the subscriptions table. */
@Component
public final class SubscriptionRepository implements SubscriptionLookup<StoredSubscription> {
  /** An admin's limit per owner. It is higher, so an owner's full quota cannot block the admin. */
  private static final int MOST_BY_ADMIN = 20_000;

  private final JdbcClient db;
  private final TransactionTemplate transactions;
  private final QueryServiceClient query;
  private final Clock clock;

  SubscriptionRepository(
      JdbcClient db, TransactionTemplate transactions, QueryServiceClient query, Clock clock) {
    this.query = query;
    this.db = db;
    this.transactions = transactions;
    this.clock = clock;
  }

  /** Whether the key may see the subscription. May ask query-service what its query reads. */
  @Override
  public boolean covers(ApiCaller key, StoredSubscription subscription) {
    var check = new WatchRequest.GrantCheck(subscription.watch(), key);
    return subscription.watch().coveredBy(key, () -> query.grantsCover(check));
  }

  /**
   * Lists the subscriptions the caller may see: a page plus one, by id. Null filters are ignored.
   */
  public List<StoredSubscription> list(
      ApiCaller caller, @Nullable String owner, @Nullable String service, PagingParams paging) {
    return db
        .sql(
            "SELECT * FROM subscriptions WHERE id > :after"
                + (owner == null ? "" : " AND owner = :owner")
                + (service == null ? "" : " AND service = :service")
                + " ORDER BY id"
                + (caller.admin() ? " LIMIT :fetch" : ""))
        .param("after", paging.after(UUID::fromString).orElse(new UUID(0, 0)))
        .param("owner", owner)
        .param("service", service)
        .param("fetch", paging.fetch())
        .query((row, index) -> StoredSubscription.read(row))
        .list()
        .stream()
        .filter(subscription -> covers(caller, subscription))
        .limit(paging.fetch())
        .toList();
  }

  public List<UUID> ownedBy(String owner) {
    var select = db.sql("SELECT id FROM subscriptions WHERE owner = ?");
    return select.param(owner).query(UUID.class).list();
  }

  /** Locks the subscriptions until the transaction ends, in id order to avoid deadlocks. */
  public void lock(Collection<UUID> ids) {
    lockAndGetSites(ids);
  }

  /** Locks the subscriptions, and returns the site of each that exists, or "" if it has none. */
  public Map<UUID, String> lockAndGetSites(Collection<UUID> ids) {
    Map<UUID, String> sites = new HashMap<>();
    db.sql("SELECT id, site FROM subscriptions WHERE id = ANY(?) ORDER BY id FOR NO KEY UPDATE")
        .param(JdbcColumnConverter.uuids(ids))
        .query(
            row -> {
              sites.put(
                  JdbcColumnConverter.uuid(row, "id"),
                  requireNonNullElse(row.getString("site"), ""));
            });
    return sites;
  }

  /**
   * Stores a subscription made at an agent, with its key's current grants, in the caller's
   * transaction. Returns false if the key is revoked or its owner's quota is full.
   */
  public boolean adopt(SubscriptionEntry made, ApiCaller key, String site) {
    WatchRequest asked = made.watch();
    WatchRequest watch =
        new WatchRequest(
            asked.query(), asked.service(), asked.params(), key.subject(), key, key, asked.salt());
    try {
      checkMayAdd(key, key.owner());
    } catch (ApiException refusal) {
      return false;
    }
    // Capped at now, since a future time from a fast agent clock would delay the start.
    Instant created = Collections.min(List.of(made.created(), clock.instant()));
    insert(made.id(), created, watch, SubscriptionSettings.of(watch, made.options(), null));
    db.sql("UPDATE subscriptions SET site = ?, entry = ? WHERE id = ?")
        .params(site, made.key(), made.id())
        .update();
    return true;
  }

  /** Unassigns the subscription from its site, so that it is replicated there again. */
  public void shareAgain(UUID id) {
    db.sql("UPDATE subscriptions SET site = NULL, entry = NULL WHERE id = ?").param(id).update();
  }

  /** Deletes the subscriptions. Their waiting notifications are kept, marked as removed. */
  public void delete(Collection<UUID> ids) {
    deleteKeepingInboxes(ids);
    emptyIfDeleted(ids);
  }

  /** Deletes only the subscriptions. Call {@link #emptyIfDeleted} after the commit. */
  public void deleteKeepingInboxes(Collection<UUID> ids) {
    transactions.executeWithoutResult(
        status -> {
          lock(ids);
          db.sql("DELETE FROM subscriptions WHERE id = ANY(?)")
              .param(JdbcColumnConverter.uuids(ids))
              .update();
          queueWatchdogStop(ids);
        });
  }

  /**
   * Empties deleted subscriptions' inboxes. Takes seconds, so a lock held here would block alerts.
   */
  public void emptyIfDeleted(Collection<UUID> ids) {
    db.sql(
            """
            UPDATE notifications SET waiting = false, removed = :now, removal = 'unsubscribed'
            WHERE waiting AND subscription = ANY(ARRAY(
              SELECT unnest(:ids::uuid[]) EXCEPT SELECT id FROM subscriptions WHERE id = ANY(:ids)))
            """)
        .param("now", JdbcColumnConverter.timestamp(clock.instant()))
        .param("ids", JdbcColumnConverter.uuids(ids))
        .update();
  }

  /** Stops the query but keeps the inbox. An already ended subscription keeps its reason. */
  public void end(UUID id, String reason) {
    transactions.executeWithoutResult(
        status -> {
          db.sql(
                  """
                  UPDATE subscriptions
                  SET state = 'ended', reason = ?, ended = ?, verdict = NULL, real_names = NULL
                  WHERE id = ? AND ended IS NULL
                  """)
              .params(reason, JdbcColumnConverter.timestamp(clock.instant()), id)
              .update();
          queueWatchdogStop(List.of(id));
        });
  }

  /**
   * Ends the owner's self-made subscriptions to a named query once an admin's newer, locked one is
   * active, so that only the admin's settings apply. Returns their ids.
   */
  List<UUID> endOverruled(String owner, String service) {
    List<UUID> overruled =
        db.sql(
                """
                SELECT id FROM subscriptions own
                WHERE owner = ? AND service = ? AND NOT locked AND ended IS NULL
                  AND watch -> 'caller' ->> 'role' <> 'admin' AND EXISTS (
                    SELECT FROM subscriptions WHERE owner = own.owner AND service = own.service
                      AND locked AND state = 'active' AND created > own.created)
                """)
            .params(owner, service)
            .query((row, index) -> JdbcColumnConverter.uuid(row, "id"))
            .list();
    String why =
        "A lead's locked subscription replaced this one. If that is gone, subscribe again.";
    overruled.forEach(id -> end(id, why));
    return overruled;
  }

  /** Queues the subscriptions' standing queries to be stopped in the background. */
  public void queueWatchdogStop(Collection<UUID> ids) {
    db.sql("INSERT INTO unwanted SELECT unnest(?::uuid[]) ON CONFLICT DO NOTHING")
        .param(JdbcColumnConverter.uuids(ids))
        .update();
  }

  @Override
  public Optional<StoredSubscription> find(UUID id) {
    return db.sql("SELECT * FROM subscriptions WHERE id = ?")
        .param(id)
        .query((row, index) -> StoredSubscription.read(row))
        .optional();
  }

  StoredSubscription add(WatchRequest watch, SubscriptionSettings terms) {
    return requireNonNull(
        transactions.execute(
            status -> {
              checkMayAdd(watch.caller(), terms.owner());
              return insert(UUID.randomUUID(), clock.instant(), watch, terms);
            }));
  }

  /** Once this returns, the key can add no subscription, even by a request already under way. */
  void blockKey(String key, String owner) {
    transactions.executeWithoutResult(
        status -> {
          lockOwner(owner);
          db.sql("INSERT INTO revoked_keys VALUES (?) ON CONFLICT DO NOTHING").param(key).update();
        });
  }

  private void checkMayAdd(ApiCaller caller, String owner) {
    lockOwner(owner);
    String revoked = "SELECT EXISTS (SELECT FROM revoked_keys WHERE id = ?)";
    if (db.sql(revoked).param(caller.id()).query(Boolean.class).single()) {
      throw new ApiException(401, "This key has been revoked.");
    }
    int most = caller.admin() ? MOST_BY_ADMIN : OwnerSubscriptionLimit.MOST;
    String held =
        "SELECT count(*) FROM subscriptions WHERE owner = ? AND (ended IS NULL OR backlog > 0)";
    OwnerSubscriptionLimit.checkRoom(db.sql(held).param(owner).query(Long.class).single(), most);
  }

  private void lockOwner(String owner) {
    db.sql("SELECT pg_advisory_xact_lock(hashtext('notification.owner'), hashtext(?))")
        .param(owner)
        .query(row -> {});
  }

  private StoredSubscription insert(
      UUID id, Instant created, WatchRequest watch, SubscriptionSettings terms) {
    InboxLimits storage = terms.options().storage();
    Duration valid = storage.validFor();
    return db.sql(
            """
            INSERT INTO subscriptions (id, created, watch, state, reason, %s)
            VALUES (?, ?, ?::json, 'pending', 'Its watchdog has not started yet.',
                    ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            RETURNING *
            """
                .formatted(SubscriptionSettings.COLUMNS))
        .params(
            id, JdbcColumnConverter.timestamp(created), JsonMappers.TEXT.writeValueAsString(watch))
        .param(terms.owner())
        .param(terms.service())
        .param(terms.self())
        .params(terms.options().locked(), terms.options().once(), terms.options().priority())
        .params(storage.policy().toString(), storage.limit())
        .param(valid == null ? null : TimeUnit.MICROSECONDS.convert(valid))
        .param(terms.webhook() == null ? null : terms.webhook().url())
        .param(terms.webhook() == null ? null : terms.webhook().secret())
        .query((row, index) -> StoredSubscription.read(row))
        .single();
  }
}
