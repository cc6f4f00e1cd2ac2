package dev.tendril.query.watchdogs;

import static dev.tendril.api.ApiException.missing;
import static dev.tendril.model.NameRules.storable;

import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.dpl.standing.SavedRowState.LastNotified;
import dev.tendril.model.JsonMappers;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Shows admins the running standing queries, and their warnings, acknowledged or not. */
@Tag(name = "Watchdogs")
@RestController
final class WatchdogsController {
  private static final String SUMMARIES =
      """
      SELECT d.id, e.subjects, e.number, l.owner AS instance, (definition ->> 'version')::integer AS version,
        target ->> 'service' AS service, target ->> 'query' AS query, target ->> 'self' AS self,
        (l.owner IS NULL OR pace <> 'running') AS stalled,
        (SELECT count(*) FROM watches WHERE watchdog = d.id AND ending IS NULL) AS subscriptions,
        (SELECT count(*) FROM watches WHERE watchdog = d.id AND state = 'suspended') AS suspended,
        (SELECT count(*) FROM watch_rows JOIN watches USING (subscription)
          WHERE watchdog = d.id AND first <> '') AS rows
      FROM
      """
          + WatchdogStatusReader.OWNED;

  /** A watchdog as admins see it. */
  @Schema(name = "Watchdog")
  record Summary(
      @Schema(example = "3f1c9a7be2d04c5a8e61b07d") String id,
      @Schema(example = "crane-warning") @Nullable String service,
      @Nullable Integer version,
      @Nullable String query,
      @Schema(description = "The type of its subscribers' Self") @Nullable String self,
      @Schema(description = "The instance that runs it; null while it moves")
          @Nullable String instance,
      long subscriptions,
      @Schema(description = "How many of the subscriptions are suspended") long suspended,
      int subjects,
      long rows,
      @Schema(description = "The last change whose effects are stored") @Nullable Long number,
      @Schema(description = "Whether its timers stand still") boolean stalled) {}

  record Warning(
      String subscription,
      @Nullable String service,
      @Schema(allowableValues = {"enter", "unknown"}) String kind,
      @Schema(description = "In the order of FROM; Self alone where Self is silent")
          List<String> subjects) {}

  private record Row(List<String> key, Warning warning) {}

  private final JdbcClient db;

  WatchdogsController(JdbcClient db) {
    this.db = db;
  }

  @Operation(summary = "List the watchdogs, with the instance that runs each")
  @GetMapping("/v1/watchdogs")
  Page<Summary> list(@ParameterObject PagingParams paging) {
    var found =
        db.sql(SUMMARIES + " WHERE d.id > ? ORDER BY d.id LIMIT ?")
            .params(paging.after(), paging.fetch());
    return paging.page(found.query(Summary.class).list(), Summary::id);
  }

  @Operation(summary = "Get one watchdog")
  @GetMapping("/v1/watchdogs/{id}")
  Summary get(@PathVariable String id) {
    var found = db.sql(SUMMARIES + " WHERE d.id = ?").param(storable(id));
    return found.query(Summary.class).optional().orElseThrow(() -> missing("watchdog", id));
  }

  @Operation(summary = "List the rows that gave an enter or an unknown, and no exit yet")
  @GetMapping("/v1/warnings")
  Page<Warning> listWarnings(@ParameterObject PagingParams paging) {
    List<String> after = paging.after(WatchdogsController::key).orElse(List.of("", "", "", ""));
    List<Row> rows =
        db.sql(
                """
                SELECT subscription, first, second, third, r.state ->> 'told' AS told,
                       request ->> 'service' AS service, request ->> 'self' AS self
                FROM watch_rows r JOIN watches USING (subscription)
                WHERE (subscription, first, second, third) > (?, ?, ?, ?) AND r.state ->> 'told' <> ?
                ORDER BY subscription, first, second, third LIMIT ?
                """)
            .params(after)
            .params(LastNotified.NOTHING.name(), paging.fetch())
            .query((row, index) -> read(row))
            .list();
    return paging
        .page(rows, row -> JsonMappers.TEXT.writeValueAsString(row.key()))
        .map(Row::warning);
  }

  private static List<String> key(String cursor) {
    String[] parts = JsonMappers.TEXT.readValue(cursor, String[].class);
    return List.of(parts[0], parts[1], parts[2], parts[3]);
  }

  private static Row read(ResultSet row) throws SQLException {
    String subscription = row.getString("subscription");
    String first = row.getString("first");
    String second = row.getString("second");
    String third = row.getString("third");
    List<String> subjects =
        Stream.of(first.isEmpty() ? row.getString("self") : first, second, third)
            .filter(subject -> subject != null && !subject.isEmpty())
            .toList();
    String kind = row.getString("told").toLowerCase(Locale.ROOT);
    return new Row(
        List.of(subscription, first, second, third),
        new Warning(subscription, row.getString("service"), kind, subjects));
  }
}
