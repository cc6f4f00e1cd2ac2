package dev.tendril.notification.subscriptions;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.Verdict;
import dev.tendril.notification.subscriptions.AlertDelayMonitor.DelayStatus;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.subscriptions.SubscriptionState;
import dev.tendril.subscriptions.SubscriptionStatus;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.core.type.TypeReference;

/** Builds statuses from stored verdicts (warning, unknown or clear), delays and silent agents. */
@Component
public final class SubscriptionStatusReader {
  /**
   * The columns of {@code subscriptions s} that {@link #status} needs. {@code outdated} is true if
   * an agent raised an alert after the verdict was stored and has not ended it: the hub may not
   * have the reading behind that alert yet.
   */
  public static final String COLUMNS =
      """
      s.id AS inbox, s.state, s.reason AS state_reason, s.removed, s.verdict, s.real_names, s.types,
      coalesce(s.site, s.watch -> 'reader' ->> 'site') AS site,
      s.site IS NOT NULL AND s.backlog > 0 AND EXISTS (
        SELECT FROM notifications e WHERE e.subscription = s.id AND e.waiting AND e.node <> 'hub'
          AND e.kind = 'enter' AND e.time > s.verdict_stored
          AND NOT EXISTS (
            SELECT FROM notifications x WHERE x.subscription = s.id AND x.waiting
              AND x.node = e.node AND x.subjects = e.subjects AND x.kind = 'exit'
              AND x.sequence > e.sequence)) AS outdated
      """;

  private final JdbcClient db;
  private final AlertDelayMonitor delays;
  private final AgentHeartbeatMonitor heartbeats;

  SubscriptionStatusReader(
      JdbcClient db, AlertDelayMonitor delays, AgentHeartbeatMonitor heartbeats) {
    this.db = db;
    this.delays = delays;
    this.heartbeats = heartbeats;
  }

  /** The statuses of the subscriptions that exist. An admin gets the real subject ids. */
  public Map<UUID, SubscriptionStatus> statuses(Collection<UUID> ids, boolean admin) {
    DelayStatus delay = delays.now();
    return read(ids, (row, index) -> status(row, delay, admin));
  }

  /** The verdicts of the given subscriptions of this site, ignoring unreachable agents. */
  public Map<UUID, Verdict> watched(String site, Collection<UUID> ids) {
    var select = db.sql("SELECT id FROM subscriptions WHERE site = ? AND id = ANY(?)");
    List<UUID> own = select.params(site, JdbcColumnConverter.uuids(ids)).query(UUID.class).list();
    DelayStatus delay = delays.now();
    return read(own, (row, index) -> status(row, delay, null, stated(row, false)).verdict());
  }

  /**
   * Maps a row of {@link #COLUMNS}.
   *
   * @param delay taken before the row was read, so that an old verdict cannot pass as current
   */
  public SubscriptionStatus status(ResultSet row, DelayStatus delay, boolean admin)
      throws SQLException {
    List<String> unreachable =
        heartbeats.unreachable(row.getString("site"), JdbcColumnConverter.texts(row, "types"));
    return status(row, delay, unreachable, stated(row, admin));
  }

  /** A value that changes whenever a status may have changed without a write to its row. */
  public Object conditions() {
    return List.of(delays.now(), heartbeats.snapshot());
  }

  private <T> Map<UUID, T> read(Collection<UUID> ids, RowMapper<T> mapper) {
    Map<UUID, T> found = new HashMap<>();
    db.sql("SELECT %s FROM subscriptions s WHERE id = ANY(?)".formatted(COLUMNS))
        .param(JdbcColumnConverter.uuids(ids))
        .query(
            row -> {
              found.put(JdbcColumnConverter.uuid(row, "inbox"), mapper.mapRow(row, 0));
            });
    return found;
  }

  private static SubscriptionStatus status(
      ResultSet row, DelayStatus delay, @Nullable List<String> unreachable, Verdict watched)
      throws SQLException {
    return SubscriptionStatus.of(
        JdbcColumnConverter.constant(row, "state", SubscriptionState.class),
        row.getString("state_reason"),
        row.getLong("removed"),
        delay.delays(JdbcColumnConverter.uuid(row, "inbox")),
        unreachable,
        false,
        watched);
  }

  private static Verdict stated(ResultSet row, boolean admin) throws SQLException {
    SubscriptionState state = JdbcColumnConverter.constant(row, "state", SubscriptionState.class);
    String text = row.getString("verdict");
    if (state != SubscriptionState.ACTIVE && (text == null || state != SubscriptionState.PENDING)) {
      // An inactive subscription has no rows. The "inactive" reason is added by the caller.
      return Verdict.of(List.of(), List.of());
    }
    if (text == null) {
      return SubscriptionStatus.STALLED;
    }
    Verdict verdict = JsonMappers.TEXT.readValue(text, Verdict.class);
    if (verdict.rows().isEmpty()) {
      return row.getBoolean("outdated") ? verdict.and(SubscriptionStatus.STALLED) : verdict;
    }
    return admin ? withRealNames(verdict, row.getString("real_names")) : verdict;
  }

  private static Verdict withRealNames(Verdict verdict, String realNames) {
    Map<String, String> real = JsonMappers.TEXT.readValue(realNames, new TypeReference<>() {});
    List<Verdict.Row> rows = new ArrayList<>();
    for (Verdict.Row row : verdict.rows()) {
      List<String> names = row.subjects().stream().map(it -> real.getOrDefault(it, it)).toList();
      rows.add(new Verdict.Row(names, row.row()));
    }
    return new Verdict(verdict.state(), rows, verdict.reasons(), verdict.omitted());
  }
}
