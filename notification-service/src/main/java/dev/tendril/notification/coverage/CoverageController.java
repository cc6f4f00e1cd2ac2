package dev.tendril.notification.coverage;

import dev.tendril.api.Page;
import dev.tendril.api.Paging;
import dev.tendril.dens.api.State;
import dev.tendril.model.Catalog;
import dev.tendril.model.Names;
import dev.tendril.model.SubjectId;
import dev.tendril.notification.subscriptions.Subscription;
import dev.tendril.notification.subscriptions.Subscriptions;
import dev.tendril.platform.changes.ChangeLog;
import dev.tendril.platform.changes.Rows;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Subscriptions")
final class CoverageController {
  record Cover(
      @Schema(example = "Worker/alice") String subscriber,
      UUID subscription,
      State state,
      @Schema(description = "Why it is not active") @Nullable String reason,
      boolean locked,
      @Schema(description = "Those that it sets; the rest have the service's defaults")
          Map<String, Object> params,
      @Schema(description = "The time of the subscriber's newest reading; null if there is none")
          @Nullable Instant lastHeard,
      @Schema(description = "Never heard, or not within its type's `fresh`") boolean stale,
      @Nullable Instant lastAcknowledged,
      @Schema(description = "Notifications that wait to be acknowledged") int backlog,
      @Schema(description = "Notifications removed unacknowledged, ever") long removed) {}

  private final Subscriptions subscriptions;
  private final ChangeLog lifelog;
  private final JdbcClient db;
  private final Clock clock;

  CoverageController(Subscriptions subscriptions, ChangeLog lifelog, JdbcClient db, Clock clock) {
    this.subscriptions = subscriptions;
    this.lifelog = lifelog;
    this.db = db;
    this.clock = clock;
  }

  @GetMapping("/v1/services/{name}/coverage")
  @Operation(summary = "List who is covered by a service, and when each was last heard")
  Page<Cover> coverage(@PathVariable String name, @ParameterObject Paging paging) {
    Page<Subscription> page =
        paging.page(
            subscriptions.list(null, Names.definition("service", name), paging),
            subscription -> subscription.id().toString());
    Catalog catalog = lifelog.catalog();
    Map<SubjectId, Instant> heard =
        lastHeard(
            page.items().stream().map(it -> it.watch().self()).filter(Objects::nonNull).toList(),
            catalog);
    return page.map(
        subscription -> {
          SubjectId self = subscription.watch().self();
          Instant last = self == null ? null : heard.get(self);
          return new Cover(
              subscription.terms().subscriber(),
              subscription.id(),
              subscription.state(),
              subscription.reason(),
              subscription.terms().locked(),
              subscription.watch().params(),
              last,
              self != null && stale(self, last, catalog),
              subscription.acknowledged(),
              subscription.backlog(),
              subscription.removed());
        });
  }

  private boolean stale(SubjectId subject, @Nullable Instant heard, Catalog catalog) {
    return heard == null
        || catalog
            .fresh(subject.type())
            .map(heard::plus)
            .filter(clock.instant()::isAfter)
            .isPresent();
  }

  private Map<SubjectId, Instant> lastHeard(List<SubjectId> subjects, Catalog catalog) {
    Map<SubjectId, Instant> heard = new HashMap<>();
    db.sql(
            """
            SELECT type, id, time FROM unnest(?::text[], ?::text[]) wanted(type, id)
            JOIN published.subjects USING (type, id)
            """)
        .param(subjects.stream().map(it -> catalog.spelled(it.type())).toArray(String[]::new))
        .param(subjects.stream().map(SubjectId::id).toArray(String[]::new))
        .query(
            row -> {
              heard.put(
                  new SubjectId(row.getString("type"), row.getString("id")),
                  Rows.instant(row, "time"));
            });
    return heard;
  }
}
