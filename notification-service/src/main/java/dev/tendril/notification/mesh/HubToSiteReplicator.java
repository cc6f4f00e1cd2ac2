package dev.tendril.notification.mesh;

import static java.util.Objects.requireNonNullElse;

import dev.tendril.dens.state.AuditStamp;
import dev.tendril.dens.state.DeliveryState;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.NotificationEntry.Addressee;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.dens.state.ReplicaEntryId;
import dev.tendril.dens.state.ReplicatedEntrySet;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.Matches.Reason;
import dev.tendril.notification.subscriptions.StoredSubscription;
import dev.tendril.platform.JdbcColumnConverter;
import java.security.SecureRandom;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Copies the hub's subscriptions and notifications into a site's replica. It finds its work by
 * comparing tables, so other code need not signal changes. Locked rows are skipped until the next
 * run, so it cannot delay an alert or deadlock.
 */
@Component
final class HubToSiteReplicator {
  private static final int CHUNK_SIZE = 500;

  /**
   * Subscriptions with no site yet. Each goes to the first syncing site where its owner has a key.
   */
  private static final String UNCLAIMED =
      """
      subscriptions WHERE site IS NULL AND owner = ANY(:owners) AND state <> 'ended'
        AND (roaming OR coalesce(watch -> 'reader' ->> 'site', :site) = :site)
        AND (SELECT count(*) FROM subscriptions WHERE site = :site) < %d
      """
          .formatted(SubscriptionEntry.MOST_IN_A_SITE);

  private static final String OWNER_LEFT =
      "subscriptions WHERE site = :site AND owner <> ALL(:owners)";

  private static final String ENDED_AT_HUB =
      """
      mesh_entries e LEFT JOIN subscriptions s ON s.id = e.subscription
      WHERE e.site = :site AND (e.subscription IS NOT NULL OR e.purged_exit IS NOT NULL)
        AND CASE WHEN e.subscription IS NULL
          THEN NOT EXISTS (SELECT FROM notifications WHERE id = e.purged_exit)
          ELSE s.id IS NULL OR (s.state = 'ended' AND NOT e.ended) END
      """;

  private static final String UNSHARED =
      "notifications WHERE site = :site AND shared < stage(waiting, acknowledged, received, erased)";

  private final JdbcClient db;
  private final SiteReplicaRepository replicas;
  private final Clock clock;
  private final Map<String, ReplicaEntryId> lastDots = new ConcurrentHashMap<>();

  HubToSiteReplicator(JdbcClient db, SiteReplicaRepository replicas, Clock clock) {
    this.db = db;
    this.replicas = replicas;
    this.clock = clock;
  }

  /** Whether there is anything to copy. Read-only, so slightly outdated keys do no harm. */
  boolean due(SiteApiKeys keys) {
    String any =
        Stream.of(UNSHARED, ENDED_AT_HUB, UNCLAIMED, OWNER_LEFT)
            .map("EXISTS (SELECT FROM %s)"::formatted)
            .collect(Collectors.joining(" OR "));
    return about(keys, "SELECT " + any).query(Boolean.class).single();
  }

  void run(SiteApiKeys keys) {
    replicas.change(
        keys.site(),
        ledger -> {
          release(keys, ledger);
          claim(keys, ledger);
          shareNotifications(keys, ledger);
          shareEndings(keys, ledger);
        });
  }

  private void release(SiteApiKeys keys, ReplicatedEntrySet ledger) {
    List<Map.Entry<UUID, String>> left =
        about(keys, "SELECT id, entry FROM " + OWNER_LEFT + " FOR NO KEY UPDATE SKIP LOCKED")
            .query(
                (row, index) ->
                    Map.entry(JdbcColumnConverter.uuid(row, "id"), row.getString("entry")))
            .list();
    for (Map.Entry<UUID, String> subscription : left) {
      assignSite(subscription.getKey(), null, null);
      if (ledger.store().get(subscription.getValue()) instanceof SubscriptionEntry shared) {
        ledger.discard(List.of(shared.dot()));
      }
    }
  }

  private void claim(SiteApiKeys keys, ReplicatedEntrySet ledger) {
    var unclaimed =
        about(keys, "SELECT * FROM " + UNCLAIMED + " LIMIT 100 FOR NO KEY UPDATE SKIP LOCKED")
            .query((row, index) -> StoredSubscription.read(row))
            .list();
    for (var stored : unclaimed) {

      long purge = ledger.lastPurge(Stream.of(stored.owner()));
      ReplicaEntryId dot = dot(keys.site());
      var shared =
          SubscriptionEntry.of(
              dot, stored.id(), stored.created(), stored.watch(), stored.options(), purge);
      ledger.add(shared.count(Matches.HUB, stored.removed()));
      assignSite(stored.id(), keys.site(), shared.key());
    }
  }

  /** Moves a locked subscription and its waiting notifications to a site, or to none. */
  private void assignSite(UUID subscription, @Nullable String site, @Nullable String entry) {
    db.sql(
            """
            WITH inbox AS (
              UPDATE notifications SET site = :site, entry = NULL, shared = 0
              WHERE subscription = :id AND waiting AND site IS DISTINCT FROM :site
            )
            UPDATE subscriptions SET site = :site, entry = :entry, roaming = site IS NOT NULL
            WHERE id = :id
            """)
        .param("site", site)
        .param("entry", entry)
        .param("id", subscription)
        .update();
  }

  private void shareNotifications(SiteApiKeys keys, ReplicatedEntrySet ledger) {
    Map<String, Optional<Addressee>> addressees = new HashMap<>();
    about(
            keys,
            """
            SELECT *, (SELECT s.entry FROM subscriptions s WHERE s.id = subscription) AS addressee
            FROM %s ORDER BY serial LIMIT %d FOR NO KEY UPDATE SKIP LOCKED
            """
                .formatted(UNSHARED, CHUNK_SIZE))
        .query(
            row -> {
              String entry = row.getString("entry");
              if (entry == null) {
                String key = requireNonNullElse(row.getString("addressee"), "");
                var to = addressees.computeIfAbsent(key, same -> addressee(key, ledger));
                entry = to.isEmpty() ? null : issue(row, to.get(), ledger);
              } else if (ledger.store().get(entry) instanceof NotificationEntry shared) {
                ledger.add(withFate(shared, row));
              }
              db.sql(
                      "UPDATE notifications SET entry = ?, shared = stage(waiting, acknowledged, received, erased) WHERE id = ?")
                  .param(entry)
                  .param(row.getString("id"))
                  .update();
            });
  }

  private static Optional<Addressee> addressee(String key, ReplicatedEntrySet ledger) {
    return ledger.store().get(key) instanceof SubscriptionEntry subscription
        ? Optional.of(Addressee.of(subscription))
        : Optional.empty();
  }

  private String issue(ResultSet row, Addressee to, ReplicatedEntrySet ledger) throws SQLException {
    String reason = row.getString("reason");
    Match match =
        new Match(
            to.id().toString(),
            row.getLong("sequence"),
            JdbcColumnConverter.constant(row, "kind", Kind.class),
            reason == null ? null : JdbcColumnConverter.constant(row, "reason", Reason.class),
            row.getString("message"),
            JdbcColumnConverter.instant(row, "time"),
            JdbcColumnConverter.texts(row, "subjects"),
            JdbcColumnConverter.texts(row, "involved").stream().map(SubjectId::parse).toList(),
            row.getString("row_key").isEmpty() ? null : row.getString("row_key"),
            row.getString("row_json"),
            row.getObject("version", Integer.class),
            row.getString("params"));
    boolean purged = row.getBoolean("purged") || "purged".equals(row.getString("removal"));
    NotificationEntry notification =
        new NotificationEntry(
            dot(row.getString("site")),
            row.getString("id"),
            to,
            row.getString("node"),
            match,
            row.getInt("priority"),
            List.of(),
            // The last purge's number, capped at this row's so that later purges still apply.
            Math.min(
                row.getLong("serial"),
                ledger.lastPurge(JdbcColumnConverter.texts(row, "about").stream())),
            purged ? DeliveryState.SCRUBBED : DeliveryState.NONE);
    ledger.add(withFate(notification, row));
    return notification.key();
  }

  private static NotificationEntry withFate(NotificationEntry shared, ResultSet row)
      throws SQLException {
    Instant removed = JdbcColumnConverter.timeOrNull(row, "removed");
    return shared.with(
        new DeliveryState(
            JdbcColumnConverter.constant(row, "kind", Kind.class) != shared.match().kind(),
            false,
            null,
            stamp(row, "acknowledged"),
            removed == null ? null : new AuditStamp(removed, row.getString("removal"), null),
            stamp(row, "received"),
            row.getBoolean("erased"),
            row.getBoolean("late")));
  }

  private static @Nullable AuditStamp stamp(ResultSet row, String column) throws SQLException {
    Instant at = JdbcColumnConverter.timeOrNull(row, column);
    String key = row.getString(column + "_key");
    return at == null ? null : new AuditStamp(at, row.getString(column + "_by"), key);
  }

  private void shareEndings(SiteApiKeys keys, ReplicatedEntrySet ledger) {
    about(keys, "SELECT e.key, s.id, s.reason FROM " + ENDED_AT_HUB + " LIMIT " + CHUNK_SIZE)
        .query(
            row -> {
              ReplicaEntry entry = ledger.store().get(row.getString("key"));
              String reason = requireNonNullElse(row.getString("reason"), "");
              AuditStamp now = new AuditStamp(clock.instant(), reason, null);
              if (entry instanceof SubscriptionEntry shared) {
                ledger.add(row.getObject("id") == null ? shared.delete(now) : shared.end(now));
              } else if (entry instanceof NotificationEntry exit) {
                ledger.discard(List.of(exit.dot()));
              }
            });
  }

  /** The next entry id for the site. The caller must hold the site's lock. */
  private ReplicaEntryId dot(String site) {
    return lastDots.compute(
        site,
        (same, last) -> last == null ? ReplicaEntryId.first(new SecureRandom()) : last.next());
  }

  private JdbcClient.StatementSpec about(SiteApiKeys keys, String sql) {
    return db.sql(sql).param("site", keys.site()).param("owners", keys.owners());
  }
}
