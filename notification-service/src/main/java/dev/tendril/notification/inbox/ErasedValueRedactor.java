package dev.tendril.notification.inbox;

import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.notification.subscriptions.SubscriptionRepository;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.broker.DeadLetterRepository;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Clears the result row of each notification that was computed from an erased value. The rest
 * stays, to show who was warned and when. Corrections and retention do not trigger this.
 */
@Component
public final class ErasedValueRedactor {
  private static final int CHUNK_SIZE = 5_000;

  /** Whether notification {@code n} has a row whose query read the erased item {@code e}. */
  private static final String READS_ITEM =
      """
      n.row_json IS NOT NULL
        AND EXISTS (SELECT FROM unnest(n.involved) name WHERE owner_of(name) = e.subject)
        AND coalesce(e.item = ANY(n.items),
          e.item = 'location' OR strpos(lower(n.row_json), '"' || e.item || '":') > 0)
      """;

  /**
   * Finds the notifications that used an erased item. A result row that joins two subjects has the
   * newer subject's time, so it may be dated after the erased value was replaced.
   */
  private static final String AFFECTED =
      """
      SELECT n.id, n.subscription, n.time FROM (
        SELECT subject, item, min(time) AS since, max(erased) AS erased, array_agg(until) AS ends,
          range_agg(tstzrange(time, until)) AS times, range_agg(arrived) AS arrivals
        FROM erased_spans WHERE id = ANY(?) GROUP BY subject, item
      ) e
      JOIN notifications n ON n.about @> ARRAY[e.subject] AND n.time >= e.since
      WHERE %s
        AND NOT EXISTS (SELECT FROM subscriptions WHERE id = n.subscription AND created > e.erased)
        AND (e.times @> n.time OR cardinality(n.involved) > 1 AND (e.arrivals @> n.stored
          OR n.time = ANY(e.ends) AND EXISTS (
            SELECT FROM unnest(n.involved) name JOIN published.readings r
              ON (r.type, r.id, r.time) = (split_part(name, '/', 1), substr(name, strpos(name, '/') + 1), n.time)
            WHERE owner_of(name) <> e.subject)))
      """
          .formatted(READS_ITEM);

  private record AffectedRow(String id, UUID subscription, OffsetDateTime time) {}

  /** Published after a search for affected notifications, with the periods searched. May repeat. */
  public record ValuesErased(List<ErasedPeriod> periods) {}

  /** The subject's values from {@code from} to just before {@code until} are erased. */
  public record ErasedPeriod(String owner, Instant from, Instant until) {
    boolean covers(Match match) {
      return !match.time().isBefore(from)
          && match.time().isBefore(until)
          && match.involved().stream().map(ApiCaller::ownerOf).anyMatch(owner::equals);
    }
  }

  private final JdbcClient db;
  private final TransactionTemplate transactions;
  private final SubscriptionRepository subscriptions;
  private final DeadLetterRepository deadLetters;
  private final ApplicationEventPublisher events;

  ErasedValueRedactor(
      JdbcClient db,
      TransactionTemplate transactions,
      SubscriptionRepository subscriptions,
      DeadLetterRepository deadLetters,
      ApplicationEventPublisher events) {
    this.db = db;
    this.transactions = transactions;
    this.subscriptions = subscriptions;
    this.deadLetters = deadLetters;
    this.events = events;
  }

  @Scheduled(fixedDelay = 1_000)
  void catchUp() {
    while (Boolean.TRUE.equals(transactions.execute(status -> takeRevisions()))) {
      // Import all revisions before searching, so that restored readings are skipped.
    }
    long after = 0;
    for (List<Long> spans = due(after); !spans.isEmpty(); spans = due(after)) {
      search(spans.toArray(Long[]::new));
      after = spans.get(spans.size() - 1);
    }
  }

  /**
   * Clears the result rows of notifications that an agent raised before it heard of an erasure. The
   * agent reports the period; a row is cleared only if its query read an item erased at the hub.
   */
  public void redactAgentRows(String site, ErasedTimesEntry reported) {
    List<AffectedRow> later =
        db.sql(
                """
            SELECT n.id, n.subscription, n.time
            FROM (SELECT subject, item, min(time) AS since FROM erased_spans GROUP BY 1, 2) e
            JOIN mesh_agents a ON a.site = ? AND a.agent <> 'hub'
              AND encode(sha256(convert_to(a.agent || ' ' || e.subject, 'UTF8')), 'hex') = ?
            JOIN notifications n ON n.about @> ARRAY[e.subject] AND n.time >= e.since
            WHERE n.site = a.site AND n.node = a.agent AND %s
            """
                    .formatted(READS_ITEM))
            .params(site, reported.subject())
            .query(AffectedRow.class)
            .list();
    clearRows(later.stream().filter(row -> reported.covers(row.time().toInstant())).toList());
  }

  private void clearRows(List<AffectedRow> rows) {
    transactions.executeWithoutResult(
        status -> {
          subscriptions.lock(rows.stream().map(AffectedRow::subscription).distinct().toList());
          db.sql("UPDATE notifications SET row_json = NULL, erased = true WHERE id = ANY(?)")
              .param(rows.stream().map(AffectedRow::id).toArray(String[]::new))
              .update();
        });
  }

  /** Imports the next chunk of erased and restored readings. Returns false if there was none. */
  private boolean takeRevisions() {
    Optional<Long> last =
        db.sql(
                """
                SELECT max(serial) FROM (
                  SELECT serial FROM published.erased_items
                  WHERE serial > (SELECT serial FROM erasure_cursor) ORDER BY serial LIMIT ?) piece
                """)
            .param(CHUNK_SIZE)
            .query(Long.class)
            .optional();
    if (last.isEmpty()) {
      return false;
    }
    long cursor = db.sql("SELECT serial FROM erasure_cursor FOR UPDATE").query(Long.class).single();
    db.sql(
            """
            WITH revised AS (
              SELECT *, lower(type) || '/' || id AS subject FROM published.erased_items
              WHERE serial > :cursor AND serial <= :last
            ), outdated AS (
              DELETE FROM erased_spans WHERE (subject, time) IN (SELECT subject, time FROM revised)
            ), moved AS (
              UPDATE erasure_cursor SET serial = greatest(serial, :last)
            )
            INSERT INTO erased_spans (subject, item, time, until, arrived, erased)
            SELECT subject, lower(item), time, greatest(time, least(next_time, revised)),
              tstzrange(received, greatest(received, least(next_received, revised))), revised
            FROM revised WHERE item IS NOT NULL
            """)
        .param("cursor", cursor)
        .param("last", last.get())
        .update();
    return true;
  }

  private List<Long> due(long after) {
    return db.sql("SELECT id FROM erased_spans WHERE searches > 0 AND id > ? ORDER BY id LIMIT ?")
        .params(after, CHUNK_SIZE)
        .query((row, index) -> row.getLong(1))
        .list();
  }

  /** Each erased span is searched twice, as the first search misses uncommitted notifications. */
  private void search(Long[] spans) {
    clearRows(db.sql(AFFECTED).param(spans).query(AffectedRow.class).list());
    List<ErasedPeriod> joined = joined(spans);
    deadLetters.scrub(Matches.class, message -> Optional.of(without(joined, message)));
    events.publishEvent(new ValuesErased(joined));
    db.sql(
            """
            UPDATE erased_spans SET searches = searches - 1 WHERE id IN (
              SELECT id FROM erased_spans WHERE id = ANY(?) AND searches > 0 FOR UPDATE SKIP LOCKED)
            """)
        .param(spans)
        .update();
  }

  private List<ErasedPeriod> joined(Long[] spans) {
    return db.sql(
            """
            SELECT subject, lower(span) AS since, upper(span) AS until FROM (
              SELECT subject, unnest(range_agg(tstzrange(time, until))) AS span
              FROM erased_spans WHERE id = ANY(?) GROUP BY subject) joined
            """)
        .param(spans)
        .query(
            (row, index) ->
                new ErasedPeriod(
                    row.getString("subject"),
                    JdbcColumnConverter.instant(row, "since"),
                    JdbcColumnConverter.instant(row, "until")))
        .list();
  }

  /** Strips erased rows from the message, and its verdicts (safety states), which are resent. */
  private static Matches without(List<ErasedPeriod> spans, Matches message) {
    List<Match> matches = new ArrayList<>(message.matches());
    matches.replaceAll(
        it -> spans.stream().anyMatch(span -> span.covers(it)) ? it.withoutRow() : it);
    return new Matches(message.node(), matches, message.purge());
  }
}
