package dev.tendril.notification.inbox;

import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.notification.inbox.AffectedNotificationFinder.AffectedRow;
import dev.tendril.notification.subscriptions.SubscriptionRepository;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.broker.DeadLetterRepository;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
  private final ErasedSpanImporter importer;
  private final AffectedNotificationFinder finder;
  private final SubscriptionRepository subscriptions;
  private final DeadLetterRepository deadLetters;
  private final ApplicationEventPublisher events;

  ErasedValueRedactor(
      JdbcClient db,
      TransactionTemplate transactions,
      ErasedSpanImporter importer,
      AffectedNotificationFinder finder,
      SubscriptionRepository subscriptions,
      DeadLetterRepository deadLetters,
      ApplicationEventPublisher events) {
    this.db = db;
    this.transactions = transactions;
    this.importer = importer;
    this.finder = finder;
    this.subscriptions = subscriptions;
    this.deadLetters = deadLetters;
    this.events = events;
  }

  @Scheduled(fixedDelay = 1_000)
  void catchUp() {
    while (importer.importSome()) {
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
    clearRows(finder.raisedByAgent(site, reported));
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

  private List<Long> due(long after) {
    return db.sql("SELECT id FROM erased_spans WHERE searches > 0 AND id > ? ORDER BY id LIMIT ?")
        .params(after, CHUNK_SIZE)
        .query((row, index) -> row.getLong(1))
        .list();
  }

  /** Each erased span is searched twice, as the first search misses uncommitted notifications. */
  private void search(Long[] spans) {
    clearRows(finder.affected(spans));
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
