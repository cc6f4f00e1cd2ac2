package dev.tendril.notification.inbox;

import static dev.tendril.model.SubjectState.effective;
import static dev.tendril.platform.JdbcColumnConverter.timestamp;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.revisions.RevisedItem;
import dev.tendril.history.revisions.RevisionReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Follows the lifelog's erasures and restorations. For each erased value it keeps a row in {@code
 * erased_spans}, which says when the value was part of its subject's current state.
 */
@Component
final class ErasedSpanImporter {
  /**
   * The span is given twice: by the readings' times, and by their arrival.
   *
   * @param unfinished the erased item, if a file that could not be read may make the span longer
   */
  private record Span(
      String subject,
      @Nullable String item,
      Instant time,
      Instant until,
      Instant arrived,
      Instant replaced,
      Instant erased,
      @Nullable RevisedItem unfinished) {}

  private record UnfinishedSpan(long id, RevisedItem value) {}

  /** A span with no item only removes its reading's older spans, as after a restoration. */
  private static final String REPLACE_SPANS =
      """
      WITH revised AS (
        SELECT * FROM json_to_recordset(?::json) span (
          subject text, item text, time timestamptz, until timestamptz,
          arrived timestamptz, replaced timestamptz, erased timestamptz, unfinished json)
      ), outdated AS (
        DELETE FROM erased_spans WHERE (subject, time) IN (SELECT subject, time FROM revised)
      )
      INSERT INTO erased_spans (subject, item, time, until, arrived, erased, unfinished)
      SELECT subject, lower(item), time, until, tstzrange(arrived, replaced), erased, unfinished
      FROM revised WHERE item IS NOT NULL
      """;

  private final JdbcClient db;
  private final TransactionTemplate transactions;
  private final RevisionReader revisions;
  private final LifelogReader lifelog;

  ErasedSpanImporter(
      JdbcClient db,
      TransactionTemplate transactions,
      RevisionReader revisions,
      LifelogReader lifelog) {
    this.db = db;
    this.transactions = transactions;
    this.revisions = revisions;
    this.lifelog = lifelog;
  }

  /** Imports the next chunk of revisions. Returns false if there was none. */
  boolean importSome() {
    long cursor = db.sql("SELECT serial FROM erasure_cursor").query(Long.class).single();
    List<RevisedItem> revised = revisions.after(cursor);
    if (revised.isEmpty()) {
      return false;
    }
    var replacing =
        new ReplacingReadings(
            lifelog, revised.stream().filter(each -> each.item() != null).toList());
    long last = revised.get(revised.size() - 1).serial();
    transactions.executeWithoutResult(
        status -> {
          // If the cursor has moved, another instance has imported these.
          String move = "UPDATE erasure_cursor SET serial = ? WHERE serial = ?";
          if (db.sql(move).params(last, cursor).update() > 0) {
            // A subject may have been purged during the search.
            Set<Long> remaining = revisions.remaining(cursor + 1, last);
            List<Span> spans =
                revised.stream()
                    .filter(each -> remaining.contains(each.serial()))
                    .map(each -> span(each, replacing))
                    .toList();
            db.sql(REPLACE_SPANS).param(JsonMappers.TEXT.writeValueAsString(spans)).update();
          }
        });
    return true;
  }

  /** Completes the spans whose files can be read again, and has them searched anew. */
  @Scheduled(fixedDelay = 30, timeUnit = TimeUnit.SECONDS)
  void finishSpans() {
    List<UnfinishedSpan> chunk = unfinishedAfter(0);
    while (!chunk.isEmpty()) {
      var replacing = new ReplacingReadings(lifelog, Lists.transform(chunk, UnfinishedSpan::value));
      for (UnfinishedSpan each : chunk) {
        Span span = span(each.value(), replacing);
        if (span.unfinished() == null) {
          db.sql(
                  """
                  UPDATE erased_spans SET until = ?, arrived = tstzrange(?, ?), unfinished = NULL, searches = DEFAULT
                  WHERE id = ?
                  """)
              .params(
                  timestamp(span.until()),
                  timestamp(span.arrived()),
                  timestamp(span.replaced()),
                  each.id())
              .update();
        }
      }
      chunk = unfinishedAfter(chunk.get(chunk.size() - 1).id());
    }
  }

  private List<UnfinishedSpan> unfinishedAfter(long id) {
    return db.sql(
            "SELECT id, unfinished FROM erased_spans WHERE unfinished IS NOT NULL AND id > ? ORDER BY id LIMIT 5000")
        .param(id)
        .query(
            (row, index) ->
                new UnfinishedSpan(
                    row.getLong("id"),
                    JdbcColumnConverter.json(row, "unfinished", RevisedItem.class)))
        .list();
  }

  private static Span span(RevisedItem value, ReplacingReadings replacing) {
    Instant erased = value.revised();
    Instant time = effective(value.time(), value.received());
    Optional<Instant> unknown =
        value.item() == null ? Optional.empty() : replacing.unknownFrom(value);
    Optional<ReplacingReadings.Times> next =
        value.item() == null ? Optional.empty() : replacing.after(value);
    Instant nextTime = next.map(each -> effective(each.time(), each.received())).orElse(erased);
    Instant nextArrival = next.map(ReplacingReadings.Times::received).orElse(erased);
    if (unknown.isPresent()) {
      // An emptied row cannot be restored, so assume the earliest reading that the file allows.
      nextTime = Comparators.min(nextTime, unknown.get());
      nextArrival = value.received();
    }
    return new Span(
        ApiCaller.ownerOf(value.subject()),
        value.item(),
        time,
        Comparators.max(time, Comparators.min(nextTime, erased)),
        value.received(),
        Comparators.max(value.received(), Comparators.min(nextArrival, erased)),
        erased,
        unknown.isPresent() ? value : null);
  }
}
