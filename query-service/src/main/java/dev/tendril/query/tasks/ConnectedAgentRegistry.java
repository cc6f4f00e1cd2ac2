package dev.tendril.query.tasks;

import static dev.tendril.platform.JdbcColumnConverter.json;

import dev.tendril.dpl.pushdown.AgentSensorAreas;
import dev.tendril.dpl.pushdown.ReadingHoldBackGate;
import dev.tendril.dpl.pushdown.TaskAssignment;
import dev.tendril.dpl.pushdown.TaskStreamSession;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Stores the agents connected to any instance, with the tasks last sent to each. */
@Component
final class ConnectedAgentRegistry {
  /** One agent and the key that it connected with. {@code told} holds the tasks last sent to it. */
  record Entry(String agent, ApiCaller caller, AgentSensorAreas post, TaskAssignment told) {
    static Entry of(ApiCaller caller, String agent, TaskStreamSession session) {
      TaskAssignment sent = Objects.requireNonNull(session.lastSent());
      return new Entry(agent, caller, session.coverage(), sent.with(List.of()));
    }

    boolean holds(String source) {
      return told.sources().stream().anyMatch(held -> held.name().equals(source));
    }

    String id() {
      return caller.id() + " " + agent;
    }
  }

  private final JdbcClient db;

  ConnectedAgentRegistry(JdbcClient db) {
    this.db = db;
  }

  void save(List<Entry> entries) {
    // Remove duplicates: an agent that reconnected may still have its old connection listed.
    Map<String, String> latest = new LinkedHashMap<>();
    entries.forEach(entry -> latest.put(entry.id(), JsonMappers.TEXT.writeValueAsString(entry)));
    if (!latest.isEmpty()) {
      db.sql(
              """
              INSERT INTO agent_tasks SELECT id, entry::json FROM unnest(?::text[], ?::text[]) new (id, entry)
              ON CONFLICT (id) DO UPDATE SET entry = excluded.entry, heard = excluded.heard
              """)
          .params(latest.keySet().toArray(String[]::new), latest.values().toArray(String[]::new))
          .update();
    }
  }

  List<Entry> after(String id, int limit) {
    return db.sql(
            """
            SELECT entry FROM agent_tasks WHERE id > ? AND heard > now() - ? * interval '1 second'
            ORDER BY id LIMIT ?
            """)
        .params(id, ReadingHoldBackGate.LEASE.toSeconds(), limit)
        .query((row, index) -> json(row, "entry", Entry.class))
        .list();
  }

  @Scheduled(fixedDelay = 12_000)
  void prune() {
    String sql = "DELETE FROM agent_tasks WHERE heard < now() - ? * interval '1 second'";
    db.sql(sql).param(ReadingHoldBackGate.LEASE.toSeconds()).update();
  }
}
