package dev.tendril.notification.inbox;

import dev.tendril.dens.state.DeliveryState.RemovalReason;
import dev.tendril.dens.storage.InboxEvictionRanker.InboxItem;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.VerdictUpdate;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.notification.subscriptions.InboxChangeNotifier;
import dev.tendril.notification.subscriptions.SubscriptionRepository;
import dev.tendril.notification.subscriptions.VerdictWriter;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.persistence.StatementBatch;
import dev.tendril.subscriptions.SubscriptionState;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Stores the matches of standing queries (watchdogs) as notifications, many per transaction. */
@Component
final class WatchdogMatchConsumer {
  /** Inserts notifications, and has erasures rechecked, in case a new one holds an erased value. */
  private static final String INSERT =
      """
      WITH added AS (
        INSERT INTO notifications (%1$s, items)
        SELECT %1$s, (SELECT s.items FROM subscriptions s WHERE s.id = n.subscription)
        FROM json_populate_recordset(NULL::notifications, ?::json) n
        RETURNING about, time
      )
      UPDATE erased_spans SET searches = 2 WHERE id IN (
        SELECT span.id FROM added, LATERAL (
          SELECT id FROM erased_spans
          WHERE subject = ANY(about) AND until >= added.time AND time <= added.time OFFSET 0) span)
      """
          .formatted(
              """
              id, subscription, node, kind, reason, message, time, subjects, involved, about,
              row_key, row_json, priority, subscriber, service, version, params, stored, worth,
              latest, expires, sequence, waiting, purged, site, entry, late
              """);

  private static final String LOWER_RANKS =
      """
      UPDATE notifications n SET worth = new.worth, latest = false
      FROM unnest(?::text[], ?::integer[]) new (id, worth) WHERE n.id = new.id AND n.id = ANY(?)
      """;

  private static final String UPDATE_INBOXES =
      """
      UPDATE subscriptions s SET backlog = s.backlog + new.added, sequences = new.sequences::jsonb,
        state = new.state, reason = new.reason, removed = s.removed + new.missed, gaps = new.gaps::jsonb
      FROM unnest(?::uuid[], ?::integer[], ?::text[], ?::text[], ?::text[], ?::bigint[], ?::text[])
        new (id, added, sequences, state, reason, missed, gaps)
      WHERE s.id = new.id AND s.id = ANY(?)
      """;

  private final JdbcClient db;
  private final TransactionTemplate transactions;
  private final SubscriptionRepository subscriptions;
  private final InboxEvictor evictor;
  private final SubjectInboxPurger purges;
  private final VerdictWriter verdicts;
  private final InboxChangeNotifier notifier;
  private final Clock clock;
  private final Counter stored;

  WatchdogMatchConsumer(
      JdbcClient db,
      TransactionTemplate transactions,
      SubscriptionRepository subscriptions,
      InboxEvictor evictor,
      SubjectInboxPurger purges,
      VerdictWriter verdicts,
      InboxChangeNotifier notifier,
      Clock clock,
      MeterRegistry meters) {
    this.db = db;
    this.transactions = transactions;
    this.subscriptions = subscriptions;
    this.evictor = evictor;
    this.purges = purges;
    this.verdicts = verdicts;
    this.notifier = notifier;
    this.clock = clock;
    this.stored = meters.counter("tendril.notifications.stored");
  }

  @Bean
  Consumer<List<Matches>> matches() {
    return this::take;
  }

  private void take(List<Matches> messages) {
    List<Matches> group = new ArrayList<>();
    for (Matches message : messages) {
      group.add(message);
      if (message.purge() != null) {
        store(group);
        group.clear();
        purges.apply(message.purge());
      }
    }
    store(group);
  }

  private void store(List<Matches> messages) {
    var stated = messages.stream().flatMap(message -> message.verdicts().stream()).toList();
    if (stated.isEmpty() && messages.stream().allMatch(message -> message.matches().isEmpty())) {
      return;
    }
    Set<UUID> changed = new HashSet<>();
    transactions.executeWithoutResult(
        status -> {
          Map<UUID, PendingInboxUpdate> inboxes = distribute(messages, stated);
          StatementBatch batch = new StatementBatch();
          verdicts.store(stated, batch);
          List<PendingInboxUpdate> grown = save(inboxes, batch);
          if (grown.stream().anyMatch(WatchdogMatchConsumer::needsLimiting)) {
            batch.run(db);
            enforceLimits(grown);
          } else {
            // The usual alert is written and committed in one round trip.
            batch.commit(db);
          }
          stated.forEach(verdict -> changed.add(UUID.fromString(verdict.subscription())));
          grown.forEach(inbox -> changed.add(inbox.id()));
        });
    notifier.wake(changed);
  }

  /** Locks the subscriptions, and groups the matches by inbox. */
  private Map<UUID, PendingInboxUpdate> distribute(
      List<Matches> messages, List<VerdictUpdate> stated) {
    Set<UUID> named = new HashSet<>();
    stated.forEach(verdict -> named.add(UUID.fromString(verdict.subscription())));
    messages.forEach(message -> message.matches().forEach(match -> named.add(inboxOf(match))));
    Map<UUID, PendingInboxUpdate> inboxes = lock(named);
    for (Matches message : messages) {
      for (Match match : message.matches()) {
        PendingInboxUpdate inbox = inboxes.get(inboxOf(match));
        if (inbox != null) {
          inbox.offer(message.node(), match);
        }
      }
    }
    named.removeAll(inboxes.keySet());
    if (!named.isEmpty()) {
      // These subscriptions no longer exist, so stop the watchdogs that still send for them.
      subscriptions.queueWatchdogStop(named);
    }
    return inboxes;
  }

  /** Locks the subscriptions that exist, and returns an empty update for each. */
  Map<UUID, PendingInboxUpdate> lock(Collection<UUID> named) {
    Map<UUID, PendingInboxUpdate> inboxes = new HashMap<>();
    db.sql(
            "SELECT %s FROM subscriptions WHERE id = ANY(?) ORDER BY id FOR NO KEY UPDATE"
                .formatted(PendingInboxUpdate.COLUMNS))
        .param(JdbcColumnConverter.uuids(named))
        .query((row, index) -> new PendingInboxUpdate(row))
        .list()
        .forEach(inbox -> inboxes.put(inbox.id(), inbox));
    return inboxes;
  }

  private void lookUpLatest(Map<UUID, PendingInboxUpdate> inboxes) {
    List<Map.Entry<UUID, String>> rows =
        inboxes.values().stream()
            .flatMap(inbox -> inbox.rowsToLookUp().map(row -> Map.entry(inbox.id(), row)))
            .toList();
    if (rows.isEmpty()) {
      return;
    }
    db.sql(
            """
            SELECT n.* FROM unnest(?::uuid[], ?::text[]) wanted(inbox, key), LATERAL (
              SELECT subscription, id, row_key, kind, priority
              FROM notifications
              WHERE subscription = wanted.inbox AND row_key = wanted.key AND waiting AND latest
              LIMIT 1
            ) n
            """)
        .param(rows.stream().map(Map.Entry::getKey).toArray(UUID[]::new))
        .param(rows.stream().map(Map.Entry::getValue).toArray(String[]::new))
        .query(
            row -> {
              Kind kind = JdbcColumnConverter.constant(row, "kind", Kind.class);
              String key = row.getString("row_key");
              var latest = new InboxItem(row.getString("id"), key, kind, row.getInt("priority"));
              Objects.requireNonNull(inboxes.get(JdbcColumnConverter.uuid(row, "subscription")))
                  .hold(latest);
            });
  }

  /** Inserts the notification rows, without updating their subscriptions. */
  void insert(List<PendingInboxUpdate> inboxes) {
    StatementBatch batch = new StatementBatch();
    insert(inboxes, batch);
    batch.run(db);
  }

  private void insert(List<PendingInboxUpdate> inboxes, StatementBatch batch) {
    Instant now = clock.instant();
    inboxes.forEach(PendingInboxUpdate::arrange);
    var rows = inboxes.stream().flatMap(inbox -> inbox.rows(now)).toList();
    if (!rows.isEmpty()) {
      batch.add(INSERT, JsonMappers.TEXT.writeValueAsString(rows));
      stored.increment(rows.size());
    }
  }

  /** Saves the updates and enforces inbox limits. */
  void write(Map<UUID, PendingInboxUpdate> locked) {
    StatementBatch batch = new StatementBatch();
    List<PendingInboxUpdate> grown = save(locked, batch);
    batch.run(db);
    enforceLimits(grown);
  }

  /** Adds the statements that save the updates. Returns the updates with new notifications. */
  private List<PendingInboxUpdate> save(
      Map<UUID, PendingInboxUpdate> locked, StatementBatch batch) {
    lookUpLatest(locked);
    var inboxes = locked.values().stream().filter(inbox -> inbox.count() > 0).toList();
    if (inboxes.isEmpty()) {
      return inboxes;
    }
    insert(inboxes, batch);
    // Each update names its rows a second time, so that any plan finds them by index.
    var overtaken = inboxes.stream().flatMap(PendingInboxUpdate::overtaken).toList();
    if (!overtaken.isEmpty()) {
      String[] names = overtaken.stream().map(Map.Entry::getKey).toArray(String[]::new);
      int[] worths = overtaken.stream().mapToInt(place -> place.getValue().worth()).toArray();
      batch.add(LOWER_RANKS, names, worths, names);
    }
    UUID[] ids = inboxes.stream().map(PendingInboxUpdate::id).toArray(UUID[]::new);
    batch.add(
        UPDATE_INBOXES,
        ids,
        inboxes.stream().mapToInt(PendingInboxUpdate::count).toArray(),
        inboxes.stream().map(PendingInboxUpdate::sequences).toArray(String[]::new),
        inboxes.stream().map(inbox -> inbox.state().toString()).toArray(String[]::new),
        inboxes.stream().map(PendingInboxUpdate::reason).toArray(String[]::new),
        inboxes.stream().mapToLong(PendingInboxUpdate::missed).toArray(),
        inboxes.stream().map(PendingInboxUpdate::gaps).toArray(String[]::new),
        ids);
    return inboxes;
  }

  private static boolean needsLimiting(PendingInboxUpdate inbox) {
    return inbox.replaced().findAny().isPresent()
        || inbox.excess() > 0
        || inbox.state() == SubscriptionState.ENDED;
  }

  private void enforceLimits(List<PendingInboxUpdate> inboxes) {
    List<String> replaced = inboxes.stream().flatMap(PendingInboxUpdate::replaced).toList();
    evictor.remove(replaced, RemovalReason.REPLACED);
    for (PendingInboxUpdate inbox : inboxes) {
      if (inbox.excess() > 0) {
        evictor.trim(inbox.id(), inbox.excess());
      }
      if (inbox.state() == SubscriptionState.ENDED) {
        subscriptions.end(inbox.id(), String.valueOf(inbox.reason()));
      }
    }
  }

  private static UUID inboxOf(Match match) {
    return UUID.fromString(match.subscription());
  }
}
