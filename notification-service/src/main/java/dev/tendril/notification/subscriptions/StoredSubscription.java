package dev.tendril.notification.subscriptions;

import dev.tendril.dens.state.SubscriptionOptions;
import dev.tendril.dens.state.SubscriptionSpec;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.WatchRequest;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.subscriptions.SubscriptionState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A row of the subscriptions table.
 *
 * @param reason why it is not active
 * @param start the change log number at which it started
 * @param acknowledged when its owner last acknowledged a notification
 * @param received when the owner's device last gave a receipt
 * @param site the site whose agents replicate it
 * @param types the types that its query reads; empty until its first verdict
 */
public record StoredSubscription(
    UUID id,
    Instant created,
    WatchRequest watch,
    SubscriptionSettings terms,
    SubscriptionState state,
    @Nullable String reason,
    @Nullable Long start,
    int backlog,
    long removed,
    @Nullable Instant acknowledged,
    @Nullable Instant received,
    @Nullable String webhookProblem,
    @Nullable String site,
    List<String> types)
    implements SubscriptionSpec {
  @Override
  public SubscriptionOptions options() {
    return terms.options();
  }

  public static StoredSubscription read(ResultSet row) throws SQLException {
    return new StoredSubscription(
        JdbcColumnConverter.uuid(row, "id"),
        JdbcColumnConverter.instant(row, "created"),
        JsonMappers.TEXT.readValue(row.getString("watch"), WatchRequest.class),
        SubscriptionSettings.read(row),
        JdbcColumnConverter.constant(row, "state", SubscriptionState.class),
        row.getString("reason"),
        row.getObject("start", Long.class),
        row.getInt("backlog"),
        row.getLong("removed"),
        JdbcColumnConverter.timeOrNull(row, "acknowledged"),
        JdbcColumnConverter.timeOrNull(row, "received"),
        row.getString("webhook_problem"),
        row.getString("site"),
        JdbcColumnConverter.texts(row, "types"));
  }
}
