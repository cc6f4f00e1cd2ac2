package dev.tendril.view.views;

import dev.tendril.api.ApiException;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.clients.ViewServiceClient.FilledView;
import dev.tendril.platform.clients.ViewServiceClient.ViewRowPage;
import dev.tendril.view.aggregation.CompiledViewQuery;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.ObjectReader;

/** Gives query-service what DPL's {@code VIEW(name)} reads. That service checks the grants. */
@Hidden
@RestController
final class InternalViewController {
  private record KeyedRow(UUID key, String json) {}

  private static final ObjectReader ROW = JsonMappers.TEXT.readerForMapOf(Object.class);

  /** Up to 5,000 rows, and about a megabyte. */
  private static final String PAGE =
      """
      SELECT key, output AS json FROM (
        SELECT *, sum(octet_length(output)) OVER (ORDER BY key ROWS UNBOUNDED PRECEDING) AS bytes
        FROM (SELECT key, output FROM groups
              WHERE view = ? AND key > ? AND output IS NOT NULL ORDER BY key LIMIT 5000) chosen
      ) sized WHERE bytes - octet_length(output) < 1000000 ORDER BY key
      """;

  private final ViewService views;
  private final LifelogReader lifelog;
  private final JdbcClient db;

  InternalViewController(ViewService views, LifelogReader lifelog, JdbcClient db) {
    this.views = views;
    this.lifelog = lifelog;
    this.db = db;
  }

  @GetMapping("/internal/views/{name}")
  FilledView filledView(@PathVariable String name) {
    return filled(stored(name));
  }

  @GetMapping("/internal/views/{name}/rows")
  ViewRowPage rowsByKey(
      @PathVariable String name, @RequestParam(required = false) @Nullable UUID after) {
    // One snapshot, so that the rows belong to the definition that is given with them.
    return lifelog.snapshot(
        snapshot -> {
          StoredView view = stored(name);
          if (view.problem() != null || !view.filled()) {
            String state =
                view.problem() == null ? "is being filled." : "has failed. " + view.problem();
            throw ApiException.conflict("View '%s' %s".formatted(name, state));
          }
          List<KeyedRow> rows =
              db.sql(PAGE)
                  .params(view.key(), after == null ? new UUID(0, 0) : after)
                  .query(KeyedRow.class)
                  .list();
          return new ViewRowPage(
              filled(view),
              rows.stream().map(row -> ROW.<Map<String, Object>>readValue(row.json())).toList(),
              rows.isEmpty() ? null : rows.get(rows.size() - 1).key());
        });
  }

  /** While a new query is being filled, the rows are still those of the old one. */
  private static FilledView filled(StoredView view) {
    String basis = view.basis();
    return new FilledView(
        basis == null ? view.query() : CompiledViewQuery.queryOf(basis), view.types());
  }

  private StoredView stored(String name) {
    return views.find(name).orElseThrow(() -> ApiException.missing("view", name));
  }
}
