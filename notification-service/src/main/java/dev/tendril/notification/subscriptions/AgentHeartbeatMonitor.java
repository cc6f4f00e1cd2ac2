package dev.tendril.notification.subscriptions;

import static java.util.stream.Collectors.toSet;

import dev.tendril.dens.state.PublishedTypesEntry;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.model.NameRules;
import dev.tendril.model.SiteSubjectFacts;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.clients.GatewayServiceClient;
import dev.tendril.platform.clients.QueryServiceClient;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Tracks the heartbeats of publishers (agents that receive readings), and reports silent ones. */
@Component
public final class AgentHeartbeatMonitor {
  /** The long poll timeout for sites with subscriptions. Each poll is the agent's heartbeat. */
  private static final Duration WATCHED_HOLD = Duration.ofSeconds(2);

  private static final Duration USUAL_HOLD = Duration.ofSeconds(25);

  /** An agent is silent if it is this late at two checks in a row. */
  private static final Duration LATE = Duration.ofMillis(1_500);

  /** A heartbeat this soon after the last stored one is not written. */
  private static final Duration PRECISION = Duration.ofMillis(250);

  private static final String WATCHED = "EXISTS (SELECT FROM subscriptions WHERE site = a.site)";

  /** {@code types} are the subject types that the agent publishes. */
  private record Publisher(String site, String agent, Instant heard, Set<String> types) {
    SilentAgent silentAtSite() {
      return new SilentAgent(site, agent, types, Set.of());
    }

    Set<String> those(Predicate<String> test) {
      return types.stream().filter(test).collect(toSet());
    }
  }

  /** The subject types whose readings may be missing: for the agent's site, and for everyone. */
  private record SilentAgent(
      String site, String agent, Set<String> atSite, Set<String> everywhere) {}

  private final JdbcClient db;
  private final GatewayServiceClient gateway;
  private final QueryServiceClient query;
  private final Clock clock;
  private final PeriodicTaskScheduler.PeriodicTask assessing;
  private final Map<Publisher, SilentAgent> assessed = new ConcurrentHashMap<>();
  private Set<Publisher> late = Set.of();
  private volatile Set<Publisher> silent = Set.of();
  private volatile Set<SilentAgent> silentAgents = Set.of();

  AgentHeartbeatMonitor(
      JdbcClient db,
      GatewayServiceClient gateway,
      QueryServiceClient query,
      Clock clock,
      PeriodicTaskScheduler scheduler) {
    this.db = db;
    this.gateway = gateway;
    this.query = query;
    this.clock = clock;
    assessing = scheduler.every(Duration.ofSeconds(3), "silent-publishers", this::assessAll);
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
        .param("now", JdbcColumnConverter.timestamp(now))
        .param("lately", JdbcColumnConverter.timestamp(now.minus(PRECISION)))
        .update();
  }

  /** How long to hold the agent's long poll: briefly if a subscription may depend on the agent. */
  public Duration hold(String site, String agent) {
    String publisher = "mesh_agents a WHERE site = ? AND agent = ? AND publishes AND " + WATCHED;
    var reliedOn = db.sql("SELECT EXISTS (SELECT FROM " + publisher + ")").params(site, agent);
    return reliedOn.query(Boolean.class).single() ? WATCHED_HOLD : USUAL_HOLD;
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

  /** The sites that had a publisher in the last few minutes. */
  public List<String> recentSites() {
    return db.sql("SELECT DISTINCT site FROM mesh_agents WHERE publishes AND heard > ?")
        .param(
            JdbcColumnConverter.timestamp(clock.instant().minus(StalenessSettings.DEFAULT_TRUST)))
        .query((row, index) -> row.getString(1))
        .list();
  }

  /** The silent agents that affect a query on these types at this site, or null if none do. */
  public @Nullable List<String> unreachable(@Nullable String site, Collection<String> types) {
    List<String> agents = new ArrayList<>();
    for (SilentAgent doubt : silentAgents) {
      boolean hers = doubt.site().equals(site);
      Set<String> doubted = hers ? doubt.atSite() : doubt.everywhere();
      if (types.isEmpty()
          ? hers && !doubted.isEmpty()
          : types.stream().map(NameRules::fold).anyMatch(doubted::contains)) {
        agents.add(doubt.agent());
      }
    }
    return agents.isEmpty() ? null : agents.stream().sorted().toList();
  }

  /** An opaque value that stays equal while the results of {@link #unreachable} are unchanged. */
  public Object snapshot() {
    return silentAgents;
  }

  /** Finds silent agents from the database alone, so another service's outage cannot delay it. */
  @Scheduled(fixedDelay = 400)
  void findSilent() {
    Instant now = clock.instant();
    Set<Publisher> found =
        db.sql(
                """
                SELECT a.site, agent, greatest(heard, 'epoch') AS heard, body
                FROM mesh_agents a JOIN mesh_entries e ON e.site = a.site AND e.key = '#advert:' || agent
                WHERE publishes AND CASE WHEN %s THEN heard < :watched ELSE heard BETWEEN :forgotten AND :usual END
                """
                    .formatted(WATCHED))
            .param("watched", JdbcColumnConverter.timestamp(now.minus(WATCHED_HOLD).minus(LATE)))
            .param("usual", JdbcColumnConverter.timestamp(now.minus(USUAL_HOLD).minus(LATE)))
            .param("forgotten", JdbcColumnConverter.timestamp(now.minus(Duration.ofHours(1))))
            .query((row, index) -> publisher(row))
            .set();
    silent = found.stream().filter(late::contains).collect(toSet());
    late = found;
    assessed.keySet().retainAll(silent);
    if (!assessed.keySet().containsAll(silent)) {
      assessing.wakeUp();
    }
    silentAgents =
        silent.stream().map(it -> assessed.getOrDefault(it, it.silentAtSite())).collect(toSet());
  }

  private void assessAll() {
    FailureTolerantLoop.forEach(
        silent, each -> assessed.put(each, assess(each, assessed.get(each))));
  }

  /** Finds the subject types whose readings may be missing because this agent is silent. */
  private SilentAgent assess(Publisher publisher, @Nullable SilentAgent before) {
    String site = publisher.site();
    boolean listed =
        gateway.agentsOfSite(site).stream().anyMatch(it -> it.id().equals(publisher.agent()));
    if (before != null && before.everywhere().isEmpty() && (listed || before.atSite().isEmpty())) {
      return listed ? publisher.silentAtSite() : before;
    }
    long lastAlive = publisher.heard().plus(WATCHED_HOLD).plus(LATE).toEpochMilli();
    SiteSubjectFacts.SilentAgentEvidence since = query.siteSilence(site, lastAlive);
    return new SilentAgent(
        site,
        publisher.agent(),
        listed ? publisher.types() : publisher.those(type -> !since.heard().contains(type)),
        publisher.those(since.held()::contains));
  }

  private static Publisher publisher(ResultSet row) throws SQLException {
    ReplicaEntry advert =
        SmileMessageCodec.SMILE.readValue(row.getBytes("body"), ReplicaEntry.class);
    Set<String> types = ((PublishedTypesEntry) advert).types();
    Instant heard = JdbcColumnConverter.instant(row, "heard");
    return new Publisher(row.getString("site"), row.getString("agent"), heard, types);
  }
}
