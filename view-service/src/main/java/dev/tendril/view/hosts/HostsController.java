package dev.tendril.view.hosts;

import dev.tendril.api.Page;
import dev.tendril.api.Paging;
import dev.tendril.api.Problem;
import dev.tendril.platform.Leased;
import dev.tendril.platform.changes.Rows;
import dev.tendril.web.webhooks.AllowedHosts;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Instant;
import java.util.Set;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Webhook hosts")
class HostsController {
  record WebhookHost(@Schema(example = "hooks.example.com") String host, Instant allowed) {}

  private static final RowMapper<WebhookHost> HOST =
      (row, index) -> new WebhookHost(row.getString("host"), Rows.instant(row, "allowed"));

  private final JdbcClient db;
  private final Clock clock;

  HostsController(JdbcClient db, Clock clock) {
    this.db = db;
    this.clock = clock;
  }

  @PutMapping("/v1/webhook-hosts/{host}")
  @Operation(summary = "Allow webhooks to a host, on any port, or to a host:port")
  WebhookHost allow(@PathVariable String host) {
    db.sql("INSERT INTO webhook_hosts VALUES (?, ?) ON CONFLICT DO NOTHING")
        .params(AllowedHosts.entry(host), Rows.timestamp(clock.instant()))
        .update();
    Leased.outlast();
    return get(host);
  }

  @GetMapping("/v1/webhook-hosts/{host}")
  @Operation(summary = "Read an allowed host")
  WebhookHost get(@PathVariable String host) {
    return db.sql("SELECT * FROM webhook_hosts WHERE host = ?")
        .param(AllowedHosts.entry(host))
        .query(HOST)
        .optional()
        .orElseThrow(() -> Problem.missing("webhook host", host));
  }

  @GetMapping("/v1/webhook-hosts")
  @Operation(summary = "List the hosts that webhooks may call")
  Page<WebhookHost> list(@ParameterObject Paging paging) {
    return paging.page(
        db.sql("SELECT * FROM webhook_hosts WHERE host > ? ORDER BY host LIMIT ?")
            .params(paging.after(), paging.fetch())
            .query(HOST)
            .list(),
        WebhookHost::host);
  }

  @DeleteMapping("/v1/webhook-hosts/{host}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Stop all calls to a host; its webhooks wait until it is allowed again")
  void delete(@PathVariable String host) {
    String entry = AllowedHosts.entry(host);
    if (db.sql("DELETE FROM webhook_hosts WHERE host = ?").param(entry).update() == 0) {
      throw Problem.missing("webhook host", host);
    }
    Leased.outlast();
  }

  @Hidden
  @GetMapping(AllowedHosts.PATH)
  AllowedHosts all() {
    return new AllowedHosts(
        Set.copyOf(
            db.sql("SELECT host FROM webhook_hosts")
                .query((row, index) -> row.getString(1))
                .list()));
  }
}
