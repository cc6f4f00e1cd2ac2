package dev.tendril.query.watchdogs;

import dev.tendril.dpl.watching.NotificationRedactor;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubscriptionWatchStatus.State;
import dev.tendril.model.WatchRequest;
import dev.tendril.platform.JdbcColumnConverter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/** A subscription's row in {@code watches}, updated by the instance that runs its query. */
final class WatchedSubscription {
  private static final TypeReference<Map<String, Object>> PARAMS = new TypeReference<>() {};

  final String subscription;
  final String watchdog;
  final WatchRequest request;
  final long earliest;
  final @Nullable String ending;
  State state;
  @Nullable String reason;
  @Nullable Long start;

  /** The query parameters currently in use, as JSON. */
  String params;

  long sequence;
  long verdictRevision;

  WatchedSubscription(ResultSet row) throws SQLException {
    subscription = row.getString("subscription");
    watchdog = row.getString("watchdog");
    request = JsonMappers.TEXT.readValue(row.getString("request"), WatchRequest.class);
    earliest = row.getLong("earliest");
    ending = row.getString("ending");
    state = JdbcColumnConverter.constant(row, "state", State.class);
    reason = row.getString("reason");
    start = row.getObject("start", Long.class);
    params = row.getString("params");
    sequence = row.getLong("sequence");
    verdictRevision = row.getLong("verdict_revision");
  }

  boolean isActive() {
    return state == State.ACTIVE;
  }

  NotificationRedactor redactor() {
    return new NotificationRedactor(subscription, request, params);
  }

  Map<String, Object> paramsInForce() {
    return JsonMappers.TEXT.readValue(params, PARAMS);
  }
}
