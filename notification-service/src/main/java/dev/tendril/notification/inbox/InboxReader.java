package dev.tendril.notification.inbox;

import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.storage.InboxLimits;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.notification.subscriptions.AlertDelayMonitor;
import dev.tendril.notification.subscriptions.AlertDelayMonitor.DelayStatus;
import dev.tendril.notification.subscriptions.SubscriptionStatusReader;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.subscriptions.InboxContents;
import dev.tendril.subscriptions.NotificationView;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads waiting notifications, for any number of clients in one SQL statement. */
@Component
public final class InboxReader {
  /**
   * One client's read of an inbox.
   *
   * @param after the position from the previous result, or 0 for the start
   * @param most the page size; to bound memory, a page is shorter if rows average over a kilobyte
   */
  public record ReadRequest(UUID subscription, long after, int most, boolean admin) {}

  private final JdbcClient db;
  private final SubscriptionStatusReader verdicts;
  private final AlertDelayMonitor delays;
  private final Clock clock;

  InboxReader(
      JdbcClient db,
      SubscriptionStatusReader verdicts,
      AlertDelayMonitor delays,
      Clock clock,
      MeterRegistry meters) {
    this.db = db;
    this.verdicts = verdicts;
    this.delays = delays;
    this.clock = clock;
    Gauge.builder("tendril.notifications.undelivered", this::undelivered)
        .description("Notifications that wait to be acknowledged, in the whole hub")
        .register(meters);
  }

  /** The results in the order of the requests; empty where the subscription is gone. */
  public List<Optional<InboxContents>> read(List<ReadRequest> requests) {
    List<Optional<InboxContents>> found =
        new ArrayList<>(Collections.nCopies(requests.size(), Optional.empty()));
    DelayStatus delay = delays.now();
    // LIMIT 1 forces one index lookup per request, whatever the planner's estimates. The verdict
    // (safety state) can be long, so it is returned only with each request's first row.
    db.sql(
            """
            SELECT look.place, s.inbox, s.state, s.state_reason, s.backlog, s.removed, s.types, s.site,
              s.outdated, CASE WHEN n.follows IS NULL THEN s.verdict END AS verdict,
              CASE WHEN n.follows IS NULL THEN s.real_names END AS real_names, n.*
            FROM unnest(?::uuid[], ?::bigint[], ?::integer[], ?::integer[])
              WITH ORDINALITY look(id, after, most, bytes, place)
            CROSS JOIN LATERAL (
              SELECT backlog, %s FROM subscriptions s WHERE id = look.id LIMIT 1
            ) s
            LEFT JOIN LATERAL (
              SELECT id, serial, subscription, kind, reason, message, time, subjects, involved,
                row_json, priority, late,
                lag(true) OVER line AS follows, lead(true) OVER line AS followed,
                coalesce(sum(octet_length(row_json)) OVER line, 0)
                  - coalesce(octet_length(row_json), 0) AS bytes_before
              FROM notifications
              WHERE subscription = look.id AND waiting AND serial > look.after
                AND (expires IS NULL OR expires > ?)
              WINDOW line AS (ORDER BY serial ROWS UNBOUNDED PRECEDING)
              ORDER BY serial LIMIT look.most
            ) n ON n.bytes_before < look.bytes
            ORDER BY look.place, n.serial
            """
                .formatted(SubscriptionStatusReader.COLUMNS))
        .param(requests.stream().map(ReadRequest::subscription).toArray(UUID[]::new))
        .param(requests.stream().mapToLong(ReadRequest::after).toArray())
        .param(requests.stream().mapToInt(ReadRequest::most).toArray())
        .param(requests.stream().mapToInt(look -> InboxLimits.pageBytes(look.most())).toArray())
        .param(JdbcColumnConverter.timestamp(clock.instant()))
        .query(
            row -> {
              int place = row.getInt("place") - 1;
              InboxContents before = found.get(place).orElse(null);
              found.set(place, Optional.of(add(before, row, requests.get(place), delay)));
            });
    return found;
  }

  /** A notification's inbox position; 0 if unknown, since repeating is safer than skipping. */
  public long positionOf(UUID subscription, @Nullable String id) {
    if (id == null || !id.startsWith(NotificationEntry.idPrefix(subscription))) {
      return 0;
    }
    var select = db.sql("SELECT serial FROM notifications WHERE id = ?").param(id);
    return select.query(Long.class).optional().orElse(0L);
  }

  /**
   * The position at which a stream resumes after this id. The client may have read from an agent,
   * whose order differs, so resume from the first undelivered notification that agents also hold.
   */
  public long resumeAfter(UUID subscription, @Nullable String id) {
    long position = positionOf(subscription, id);
    return position == 0
        ? 0
        : db.sql(
                """
                SELECT coalesce(min(serial) - 1, :position) FROM notifications
                WHERE subscription = :id AND waiting AND serial < :position
                  AND site IS NOT NULL AND delivered IS NULL
                """)
            .param("position", position)
            .param("id", subscription)
            .query(Long.class)
            .single();
  }

  /** Appends one SQL row to the result so far, which is null for a request's first row. */
  private InboxContents add(
      @Nullable InboxContents before, ResultSet row, ReadRequest query, DelayStatus delay)
      throws SQLException {
    List<NotificationView> items = before == null ? new ArrayList<>() : before.items();
    if (row.getString("id") != null) {
      items.add(notification(row, query.admin()));
    }
    return new InboxContents(
        before == null ? verdicts.status(row, delay, query.admin()) : before.status(),
        row.getInt("backlog"),
        items,
        Math.max(query.after(), row.getLong("serial")),
        row.getBoolean("followed"));
  }

  private long undelivered() {
    return db.sql("SELECT coalesce(sum(backlog), 0) FROM subscriptions").query(Long.class).single();
  }

  /** Maps a row to a notification. An admin gets real subject ids instead of aliases. */
  public static NotificationView notification(ResultSet row, boolean admin) throws SQLException {
    return new NotificationView(
        row.getString("id"),
        JdbcColumnConverter.uuid(row, "subscription"),
        JdbcColumnConverter.constant(row, "kind", Kind.class),
        row.getString("reason"),
        row.getString("message"),
        JdbcColumnConverter.instant(row, "time"),
        JdbcColumnConverter.texts(row, admin ? "involved" : "subjects"),
        row.getString("row_json"),
        row.getInt("priority"),
        row.getBoolean("late"));
  }
}
