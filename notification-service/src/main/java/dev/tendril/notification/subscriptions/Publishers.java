package dev.tendril.notification.subscriptions;

import dev.tendril.model.Charter;
import dev.tendril.notification.Columns;
import dev.tendril.platform.Chores;
import dev.tendril.platform.Outage;
import dev.tendril.platform.changes.Rows;
import dev.tendril.platform.peers.Peers;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Which of a site's agents publish readings, and whether the hub hears from them. */
@Component
public final class Publishers {
  /** An agent in reach calls at least every 25 seconds. */
  private static final Duration SILENCE = Duration.ofSeconds(40);

  /** Spares a write for each call of a busy site. */
  private static final Duration PRECISION = Duration.ofSeconds(5);

  private final JdbcClient db;
  private final Peers peers;
  private final Clock clock;
  private volatile Map<String, List<String>> silent = Map.of();

  Publishers(JdbcClient db, Peers peers, Clock clock, Chores chores) {
    this.db = db;
    this.peers = peers;
    this.clock = clock;
    chores.every(Duration.ofSeconds(3), "publishers", this::findSilent);
  }

  public void heard(String site, String agent) {
    Instant now = clock.instant();
    db.sql(
            """
            INSERT INTO mesh_agents (site, agent, heard) SELECT :site, :agent, :now
            WHERE NOT EXISTS (
              SELECT FROM mesh_agents WHERE site = :site AND agent = :agent AND heard > :lately)
            ON CONFLICT (site, agent) DO UPDATE SET heard = excluded.heard
            """)
        .param("site", site)
        .param("agent", agent)
        .param("now", Rows.timestamp(now))
        .param("lately", Rows.timestamp(now.minus(PRECISION)))
        .update();
  }

  public void advertise(String site, String agent, boolean publishes) {
    db.sql(
            """
            INSERT INTO mesh_agents (site, agent, publishes) VALUES (?, ?, ?)
            ON CONFLICT (site, agent) DO UPDATE SET publishes = excluded.publishes
            """)
        .params(site, agent, publishes)
        .update();
  }

  /** Null if there are none. It asks no server. */
  public @Nullable List<String> unreachable(@Nullable String site) {
    return site == null ? null : silent.get(site);
  }

  private void findSilent() {
    Map<String, List<String>> found = new HashMap<>();
    db.sql(
            """
            SELECT site, array_agg(agent ORDER BY agent) AS agents FROM mesh_agents a
            WHERE publishes AND heard < ? AND EXISTS (SELECT FROM subscriptions WHERE site = a.site)
            GROUP BY site
            """)
        .param(Rows.timestamp(clock.instant().minus(SILENCE)))
        .query(
            row -> {
              found.put(row.getString("site"), Columns.texts(row, "agents"));
            });
    found.replaceAll(this::enrolled);
    found.values().removeIf(List::isEmpty);
    silent = found;
  }

  private List<String> enrolled(String site, List<String> agents) {
    try {
      String path = Peers.path("/internal/sites/{site}/agents", site);
      return Stream.of(peers.get(dev.tendril.model.Component.GATEWAY, path, Charter.Agent[].class))
          .map(Charter.Agent::id)
          .filter(agents::contains)
          .sorted()
          .toList();
    } catch (Outage unknown) {
      return agents;
    }
  }
}
