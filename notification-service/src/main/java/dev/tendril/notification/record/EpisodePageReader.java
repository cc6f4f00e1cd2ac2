package dev.tendril.notification.record;

import static dev.tendril.platform.JdbcColumnConverter.timestamp;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.clients.NotificationServiceClient.Episode;
import dev.tendril.platform.clients.NotificationServiceClient.EpisodeCursor;
import dev.tendril.platform.clients.NotificationServiceClient.EpisodePage;
import dev.tendril.platform.clients.NotificationServiceClient.EpisodeRequest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.ObjectReader;

/** Reads one page of a service's episodes from the record of all notifications. */
final class EpisodePageReader {
  private static final ObjectReader ROW = JsonMappers.TEXT.readerForMapOf(Object.class);
  private static final int PAGE_BYTES = 1 << 20;
  private static final EpisodeCursor FIRST = new EpisodeCursor(new UUID(0, 0), "", 0);

  /**
   * A notification has the time of its reading, and two subjects' clocks may differ. So time orders
   * only the notifications of different nodes, and each node's keep the order of their detection.
   */
  private static final String NOTIFICATIONS =
      """
      SELECT * FROM (
        SELECT DISTINCT subscription, row_key FROM notifications
        WHERE service = :service AND kind = 'enter' AND time >= :from AND time < :to
          AND (subscription, row_key) >= (:subscription, :rowKey)
        ORDER BY 1, 2
      ) entered, LATERAL (
        SELECT kind, late, time, subscriber, involved, row_json, acknowledged, serial,
          CASE WHEN late THEN time
          ELSE max(time) OVER (PARTITION BY node, late ORDER BY sequence, serial) END AS place
        FROM (
          SELECT * FROM notifications n
          WHERE (n.subscription, n.row_key) = (entered.subscription, entered.row_key)
            AND service = :service AND kind IN ('enter', 'update', 'exit')
          UNION ALL
          -- What late readings show has its own id as its row's key, so its subjects pair it.
          SELECT ending.* FROM notifications e, LATERAL (
            SELECT * FROM notifications n
            WHERE (n.time, n.serial) > (e.time, e.serial) AND n.row_key = n.id
              AND (n.subscription, n.involved) = (e.subscription, e.involved)
              AND n.kind IN ('exit', 'unknown')
            ORDER BY n.time, n.serial LIMIT 1
          ) ending WHERE e.id = entered.row_key
        ) about_row WHERE NOT purged
      ) told
      ORDER BY subscription, row_key, place, serial
      """;

  private final EpisodeRequest request;
  private final EpisodeCursor start;
  private final EpisodeAssembler assembler = new EpisodeAssembler(this::add);
  private final List<Episode> episodes = new ArrayList<>();
  private EpisodeCursor reached;
  private long bytes;

  EpisodePageReader(EpisodeRequest request) {
    this.request = request;
    start = Objects.requireNonNullElse(request.cursor(), FIRST);
    reached = new EpisodeCursor(start.subscription(), start.rowKey(), 0);
  }

  /** Call it in a transaction, without which the driver would fetch all rows at once. */
  EpisodePage read(JdbcClient db) {
    return db.sql(NOTIFICATIONS)
        .param("service", request.service())
        .param("from", timestamp(request.from()))
        .param("to", timestamp(request.to()))
        .param("subscription", start.subscription())
        .param("rowKey", start.rowKey())
        .withFetchSize(100)
        .query(this::page);
  }

  private EpisodePage page(ResultSet row) throws SQLException {
    while (row.next()) {
      var at =
          new EpisodeCursor(
              JdbcColumnConverter.uuid(row, "subscription"), row.getString("row_key"), 0);
      if (!sameRow(at, reached)) {
        assembler.finish();
        reached = at;
      }
      if (bytes >= PAGE_BYTES) {
        return new EpisodePage(episodes, reached);
      }
      assembler.add(notified(row));
    }
    assembler.finish();
    return new EpisodePage(episodes, null);
  }

  private void add(Episode episode) {
    boolean given = sameRow(start, reached) && reached.given() < start.given();
    reached = new EpisodeCursor(reached.subscription(), reached.rowKey(), reached.given() + 1);
    if (!given
        && !episode.started().isBefore(request.from())
        && episode.started().isBefore(request.to())) {
      episodes.add(episode);
      bytes += JsonMappers.TEXT.writeValueAsBytes(episode).length;
    }
  }

  private static boolean sameRow(EpisodeCursor a, EpisodeCursor b) {
    return a.subscription().equals(b.subscription()) && a.rowKey().equals(b.rowKey());
  }

  private static EpisodeAssembler.Notified notified(ResultSet row) throws SQLException {
    String json = row.getString("row_json");
    return new EpisodeAssembler.Notified(
        JdbcColumnConverter.constant(row, "kind", Kind.class),
        row.getBoolean("late"),
        JdbcColumnConverter.instant(row, "time"),
        row.getString("subscriber"),
        JdbcColumnConverter.texts(row, "involved"),
        json == null ? Map.of() : ROW.readValue(json),
        JdbcColumnConverter.timeOrNull(row, "acknowledged"));
  }
}
