package dev.tendril.query.sensors;

import static dev.tendril.platform.JdbcColumnConverter.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.AgentReport;
import dev.tendril.platform.JdbcColumnConverter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Lists agents and their sensors by joining agent reports, positions and sensor descriptions. */
@Component
final class AgentTopologyReader {
  /** A page of agents ends early once it holds this many sensors. */
  private static final int SENSORS_A_PAGE = 20_000;

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record TopologyAgent(
      String id,
      @Nullable String name,
      @Nullable String site,
      String url,
      boolean online,
      Instant joined,
      Instant lastHeard,
      @Nullable Point location,
      @Schema(description = "Its counters since it started, and its gauges")
          Map<String, Long> figures,
      @Schema(description = "What is broken now, and why") Map<String, String> faults,
      List<TopologySensor> sensors) {}

  /** {@code lastHeard} is null for a sensor that is registered but has not reported yet. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record TopologySensor(
      String id,
      @Nullable String type,
      @Nullable String source,
      @Nullable Point location,
      @Nullable Instant lastHeard,
      @Nullable List<SensorDescription.SensorOutput> outputs) {}

  private record AgentRow(
      String id,
      String owner,
      String key,
      @Nullable String site,
      Instant joined,
      Instant heard,
      Instant due,
      String report) {}

  private record SensorRow(
      String id,
      @Nullable String type,
      @Nullable String source,
      @Nullable Point location,
      @Nullable Instant heard,
      @Nullable SensorDescription described) {

    /** The subject whose state gives the sensor's position, if it reports and has no fixed one. */
    Optional<SubjectId> moving() {
      return type == null || heard == null || location != null
          ? Optional.empty()
          : Optional.of(new SubjectId(type, id));
    }
  }

  private final JdbcClient db;
  private final CurrentStates states;
  private final Clock clock;

  AgentTopologyReader(JdbcClient db, LifelogReader lifelog, Clock clock) {
    this.states = lifelog.states();
    this.db = db;
    this.clock = clock;
  }

  Page<TopologyAgent> page(@Nullable String site, PagingParams paging) {
    List<AgentRow> rows =
        db.sql(
                "SELECT * FROM topology_agents WHERE id > ? AND (?::text IS NULL OR site = ?) ORDER BY id LIMIT ?")
            .params(Arrays.asList(paging.after(), site, site, paging.fetch()))
            .query(AgentRow.class)
            .list();
    List<TopologyAgent> agents = new ArrayList<>();
    int sensors = 0;
    while (agents.size() < Math.min(rows.size(), paging.fetch() - 1) && sensors < SENSORS_A_PAGE) {
      TopologyAgent agent = shown(rows.get(agents.size()));
      agents.add(agent);
      sensors += agent.sensors().size();
    }
    return paging.page(agents, agents.size() < rows.size(), TopologyAgent::id);
  }

  Optional<TopologyAgent> find(String id) {
    String sql = "SELECT * FROM topology_agents WHERE id = ?";
    return db.sql(sql).param(id).query(AgentRow.class).optional().map(this::shown);
  }

  private TopologyAgent shown(AgentRow agent) {
    AgentReport report = JsonMappers.TEXT.readValue(agent.report(), AgentReport.class);
    SubjectId carrier = report.mountedOn();
    return new TopologyAgent(
        agent.id(),
        report.name(),
        agent.site(),
        report.url(),
        report.heartbeat() > 0 && clock.instant().isBefore(agent.due()),
        agent.joined(),
        agent.heard(),
        carrier == null ? report.location() : location(carrier).orElse(report.location()),
        report.figures(),
        report.faults(),
        sensors(agent));
  }

  private Optional<Point> location(SubjectId subject) {
    return states.of(subject).map(AgentTopologyReader::locationIn);
  }

  /** The sensors that the agent reports, plus those registered for it that have never reported. */
  private List<TopologySensor> sensors(AgentRow agent) {
    List<SensorRow> rows =
        db.sql(
                """
            SELECT s.id, s.type, s.source, s.location, s.heard, d.summary
            FROM topology_sensors s
            LEFT JOIN sensor_descriptions d ON d.id = s.id AND (d.owner IS NULL OR d.owner = s.owner)
            WHERE s.agent = :agent
            UNION ALL
            SELECT id, summary ->> 'type', NULL, NULL, NULL, summary FROM sensor_descriptions d
            WHERE coalesce(agent = :agent, key = :key) AND (owner IS NULL OR owner = :owner)
              AND NOT EXISTS (SELECT FROM topology_sensors s WHERE s.id = d.id AND s.owner = :owner)
            ORDER BY 1, 2
            """)
            .param("agent", agent.id())
            .param("key", agent.key())
            .param("owner", agent.owner())
            .query(AgentTopologyReader::sensor)
            .list();
    List<SubjectId> moving = rows.stream().flatMap(row -> row.moving().stream()).toList();
    Map<SubjectId, @Nullable Point> positions = new HashMap<>();
    for (SubjectState state : CurrentStates.statesOf(states.findEach(moving))) {
      positions.put(state.subject(), locationIn(state));
    }
    return rows.stream()
        .map(row -> located(row, row.moving().map(positions::get).orElse(row.location())))
        .toList();
  }

  private static SensorRow sensor(ResultSet row, int index) throws SQLException {
    return new SensorRow(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        point(row.getString(4)),
        JdbcColumnConverter.timeOrNull(row, "heard"),
        row.getString("summary") == null ? null : json(row, "summary", SensorDescription.class));
  }

  private static TopologySensor located(SensorRow row, @Nullable Point location) {
    SensorDescription described = row.described();
    return new TopologySensor(
        row.id(),
        row.type(),
        row.source(),
        location == null && described != null ? described.location() : location,
        row.heard(),
        described == null ? null : described.outputs());
  }

  private static @Nullable Point locationIn(SubjectState state) {
    return state.values().get(ItemValues.LOCATION) instanceof Point point ? point : null;
  }

  private static @Nullable Point point(@Nullable String json) {
    Object value =
        json == null ? null : ItemValues.value(JsonMappers.TEXT.readValue(json, Object.class));
    return value instanceof Point point ? point : null;
  }
}
