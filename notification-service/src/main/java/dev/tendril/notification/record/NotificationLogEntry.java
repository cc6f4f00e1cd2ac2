package dev.tendril.notification.record;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tendril.notification.inbox.InboxReader;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.subscriptions.NotificationView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A notification with its delivery, receipt, acknowledgement and removal details. */
@Schema(name = "RecordEntry")
record NotificationLogEntry(
    @JsonUnwrapped NotificationView notification,
    @Schema(example = "Worker/alice") String subscriber,
    @Nullable String service,
    @Schema(description = "Of the service") @Nullable Integer version,
    @Schema(implementation = Map.class) @JsonRawValue @Nullable String params,
    @Schema(description = "The node that detected it", example = "hub") String node,
    Instant storedAt,
    @Schema(description = "When it was first sent. That does not prove that it arrived.")
        @Nullable Instant deliveredAt,
    @Nullable String deliveredTo,
    @Schema(description = "When a device or a webhook said that it had it")
        @Nullable Instant receivedAt,
    @Nullable String receivedBy,
    @Schema(description = "When a person acted on it") @Nullable Instant acknowledgedAt,
    @Schema(description = "The key's subject, or else its name") @Nullable String acknowledgedBy,
    @Schema(description = "The key's id") @Nullable String acknowledgedKey,
    @Nullable Instant removedAt,
    @Schema(allowableValues = {"limit", "replaced", "expired", "unsubscribed"})
        @Nullable String removal,
    @Schema(description = "Given if its row was emptied, since a value in it was erased")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean erased,
    @JsonIgnore long serial) {

  static NotificationLogEntry read(ResultSet row) throws SQLException {
    return new NotificationLogEntry(
        InboxReader.notification(row, true),
        row.getString("subscriber"),
        row.getString("service"),
        row.getObject("version", Integer.class),
        row.getString("params"),
        row.getString("node"),
        JdbcColumnConverter.instant(row, "stored"),
        JdbcColumnConverter.timeOrNull(row, "delivered"),
        row.getString("delivered_to"),
        JdbcColumnConverter.timeOrNull(row, "received"),
        row.getString("received_by"),
        JdbcColumnConverter.timeOrNull(row, "acknowledged"),
        row.getString("acknowledged_by"),
        row.getString("acknowledged_key"),
        JdbcColumnConverter.timeOrNull(row, "removed"),
        row.getString("removal"),
        row.getBoolean("erased"),
        row.getLong("serial"));
  }
}
