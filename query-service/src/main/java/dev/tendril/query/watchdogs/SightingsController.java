package dev.tendril.query.watchdogs;

import dev.tendril.api.Page;
import dev.tendril.model.Caller;
import dev.tendril.model.Catalog;
import dev.tendril.model.Component;
import dev.tendril.model.Role;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.platform.changes.Rows;
import dev.tendril.platform.peers.Peers;
import dev.tendril.web.Allow;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/**
 * Tells an agent which of its site's people now report to the hub itself, so that it stops warning
 * them by where they were.
 */
@RestController
@Tag(name = "Sites")
final class SightingsController {
  record Missed(
      @Schema(description = "By subject, the time of the newest reading that the agent has")
          Map<String, Instant> subjects) {}

  private final JdbcClient db;
  private final Peers peers;
  private final Definitions definitions;

  SightingsController(JdbcClient db, Peers peers, Definitions definitions) {
    this.db = db;
    this.peers = peers;
    this.definitions = definitions;
  }

  @PostMapping("/v1/agents/sightings")
  @Allow(Role.AGENT)
  @Operation(summary = "Get the state of the site's subjects that have since reported to the hub")
  Page<SubjectState> sightings(Caller caller, @RequestBody Missed missed) {
    Catalog catalog = definitions.catalog();
    List<SubjectId> asked = missed.subjects().keySet().stream().map(SubjectId::parse).toList();
    List<SubjectState> found =
        db.sql(
                """
                SELECT s.* FROM unnest(?::text[], ?::text[], ?::bigint[]) AS asked (type, id, micros)
                JOIN published.subjects s USING (type, id) LEFT JOIN published.custody c USING (type, id)
                WHERE extract(epoch FROM s.time) * 1000000 > micros AND c.custody ->> 'evaluated' IS NULL
                """)
            .params(
                asked.stream().map(it -> catalog.spelled(it.type())).toArray(String[]::new),
                asked.stream().map(SubjectId::id).toArray(String[]::new),
                missed.subjects().values().stream()
                    .map(
                        time ->
                            time == null
                                ? 0
                                : time.getEpochSecond() * 1_000_000 + time.getNano() / 1_000)
                    .toArray(Long[]::new))
            .query((row, index) -> Rows.state(row))
            .list();
    return new Page<>(found.isEmpty() ? found : ofSite(caller, found), null);
  }

  /** An agent could hear these subjects itself, so it learns nothing that it may not. */
  private List<SubjectState> ofSite(Caller caller, List<SubjectState> states) {
    if (caller.site() == null) {
      return List.of();
    }
    String path = Peers.path("/internal/sites/{site}/keys", caller.site());
    List<SubjectId> own =
        Stream.of(peers.get(Component.GATEWAY, path, Caller[].class))
            .map(Caller::subject)
            .filter(Objects::nonNull)
            .toList();
    return states.stream().filter(state -> own.contains(state.subject())).toList();
  }
}
