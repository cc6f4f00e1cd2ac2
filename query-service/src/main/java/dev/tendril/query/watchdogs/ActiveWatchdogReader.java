package dev.tendril.query.watchdogs;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.pushdown.PushdownPlannerInput;
import dev.tendril.dpl.watching.WatchdogDefinition;
import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubscriptionWatchStatus.State;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads all running watchdogs (standing queries), to plan which readings agents must send. */
@Component
public final class ActiveWatchdogReader {
  private record WatchdogRow(String id, String target, String definition) {}

  private final JdbcClient db;
  private final WatchdogSubscriptionRepository watches;

  ActiveWatchdogReader(JdbcClient db, WatchdogSubscriptionRepository watches) {
    this.db = db;
    this.watches = watches;
  }

  /** A hash that changes when a subscription starts or ends, or its saved query is redefined. */
  public String fingerprint() {
    String sql =
        """
        SELECT md5(coalesce(string_agg(concat_ws('/', id, answered, pg_column_size(definition)), ' ' ORDER BY id), ''))
        FROM watchdogs WHERE definition IS NOT NULL
        """;
    return db.sql(sql).query(String.class).single();
  }

  /** Returns the watchdogs whose query plan matches the predicate. */
  public List<PushdownPlannerInput> all(Predicate<QueryPlan> wanted) {
    String sql = "SELECT * FROM watchdogs WHERE definition IS NOT NULL ORDER BY id";
    List<PushdownPlannerInput> inputs = new ArrayList<>();
    for (WatchdogRow row : db.sql(sql).query(WatchdogRow.class).list()) {
      var definition = JsonMappers.TEXT.readValue(row.definition(), WatchdogDefinition.class);
      var target = JsonMappers.TEXT.readValue(row.target(), WatchdogTarget.class);
      QueryPlan plan = definition.compile(target);
      if (wanted.test(plan)) {
        inputs.add(
            new PushdownPlannerInput(row.id(), definition.query(), plan, subscribers(row.id())));
      }
    }
    return inputs;
  }

  private List<PushdownPlannerInput.Subscriber> subscribers(String watchdog) {
    return watches.installed(List.of(watchdog)).stream()
        .filter(watch -> watch.state == State.ACTIVE)
        .map(
            watch ->
                new PushdownPlannerInput.Subscriber(watch.request.self(), watch.paramsInForce()))
        .toList();
  }
}
