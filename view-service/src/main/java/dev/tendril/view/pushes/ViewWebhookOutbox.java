package dev.tendril.view.pushes;

import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Stores the keys of the view rows that each webhook has yet to receive. A message takes the rows'
 * values when it is created, and stays the same for every retry.
 */
@Component
public final class ViewWebhookOutbox {
  record Message(long serial, String id, String body) {}

  /** The payload format that the Standard Webhooks specification recommends. */
  record Event(String type, Instant timestamp, Changes data) {}

  record Changes(String view, long number, List<Row> rows, List<UUID> removed) {}

  record Row(UUID key, @JsonRawValue @Nullable String values) {}

  private record ViewPosition(String name, long number) {}

  private static final int ROWS_IN_MESSAGE = 200;
  private static final int MESSAGES_LOGGED = 1_000;

  private final JdbcClient db;
  private final TransactionTemplate transaction;
  private final Clock clock;

  ViewWebhookOutbox(JdbcClient db, TransactionTemplate transaction, Clock clock) {
    this.db = db;
    this.transaction = transaction;
    this.clock = clock;
  }

  /** Marks rows as unsent, if the view has a webhook. The caller must hold the view's lock. */
  public void changed(long view, Collection<UUID> keys) {
    if (!keys.isEmpty()) {
      String sql =
          """
          INSERT INTO unsent (view, key) SELECT view, unnest(?::uuid[]) FROM webhooks WHERE view = ?
          ON CONFLICT DO NOTHING
          """;
      db.sql(sql).params(keys.toArray(UUID[]::new), view).update();
    }
  }

  /** Marks all of the view's rows as unsent, if the view has a webhook. */
  public void allChanged(long view) {
    String sql =
        """
        INSERT INTO unsent (view, key) SELECT view, key FROM webhooks JOIN groups USING (view)
        WHERE view = ? AND output IS NOT NULL ON CONFLICT DO NOTHING
        """;
    db.sql(sql).param(view).update();
  }

  /** Cancels pending messages with rows of this type, and marks those rows as unsent again. */
  public void withdraw(String type) {
    String sql =
        """
        WITH waiting AS (
          SELECT view, serial, keys FROM deliveries
          WHERE state = 'pending' AND ? = ANY (types) FOR UPDATE
        ), withdrawn AS (
          UPDATE deliveries SET state = 'withdrawn', keys = NULL, types = NULL, body = NULL
          WHERE (view, serial) IN (SELECT view, serial FROM waiting)
        )
        INSERT INTO unsent (view, key) SELECT view, unnest(keys) FROM waiting
        ON CONFLICT DO NOTHING
        """;
    db.sql(sql).param(type).update();
  }

  /**
   * Returns the pending message, or creates one. Empty if there is nothing to send, the view is
   * locked for an update, or its webhook's URL has changed.
   */
  Optional<Message> next(long view, String url) {
    return db.sql(
            """
            SELECT serial, id, body FROM deliveries JOIN webhooks USING (view)
            WHERE view = ? AND url = ? AND state = 'pending'
            """)
        .params(view, url)
        .query(Message.class)
        .optional()
        .or(() -> Objects.requireNonNull(transaction.execute(status -> compose(view, url))));
  }

  private Optional<Message> compose(long view, String url) {
    String select = "SELECT name, number FROM views WHERE key = ? FOR SHARE SKIP LOCKED";
    ViewPosition head =
        db.sql(select).param(view).query(ViewPosition.class).optional().orElse(null);
    List<Row> rows = head == null ? List.of() : take(view, url);
    if (head == null || rows.isEmpty()) {
      return Optional.empty();
    }
    Instant now = clock.instant();
    UUID[] keys = rows.stream().map(Row::key).toArray(UUID[]::new);
    List<Row> present = rows.stream().filter(row -> row.values() != null).toList();
    List<UUID> removed = rows.stream().filter(row -> row.values() == null).map(Row::key).toList();
    Changes changes = new Changes(head.name(), head.number(), present, removed);
    String id = "msg_" + UUID.randomUUID();
    String body = JsonMappers.TEXT.writeValueAsString(new Event("view.changed", now, changes));
    String delete =
        """
        DELETE FROM deliveries WHERE view = :view AND serial <= (
          SELECT serial FROM deliveries WHERE view = :view ORDER BY serial DESC OFFSET :kept LIMIT 1)
        """;
    db.sql(delete).param("view", view).param("kept", MESSAGES_LOGGED - 1).update();
    long serial =
        db.sql(
                """
                INSERT INTO deliveries (view, id, created, size, keys, types, body)
                SELECT key, ?, ?, ?, ?, types, ? FROM views WHERE key = ? RETURNING serial
                """)
            .params(id, JdbcColumnConverter.timestamp(now), rows.size(), keys, body, view)
            .query(Long.class)
            .single();
    return Optional.of(new Message(serial, id, body));
  }

  /** Dequeues the oldest unsent rows first, so that often-changing rows cannot starve the rest. */
  private List<Row> take(long view, String url) {
    return db.sql(
            """
            DELETE FROM unsent WHERE view = :view AND key = ANY (ARRAY(
              SELECT key FROM unsent WHERE view = :view ORDER BY since LIMIT :most))
              AND EXISTS (SELECT FROM webhooks WHERE view = :view AND url = :url)
            RETURNING key, (SELECT output FROM groups g WHERE g.view = :view AND g.key = unsent.key)
            """)
        .param("view", view)
        .param("url", url)
        .param("most", ROWS_IN_MESSAGE)
        .query((row, index) -> new Row(row.getObject(1, UUID.class), row.getString(2)))
        .list();
  }
}
