package dev.tendril.subscriptions;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.model.events.Matches.Kind;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A notification as subscribers get it, by long poll, event stream or webhook. */
@Schema(name = "Notification")
public record NotificationView(
    @Schema(description = "The same on every redelivery") String id,
    UUID subscription,
    Kind kind,
    @Schema(
            description = "Of an exit",
            allowableValues = {"left", "removed", "suspended", "fresh"})
        @JsonInclude(Include.NON_NULL)
        @Nullable String reason,
    @Schema(description = "Why the subscription was suspended") @JsonInclude(Include.NON_NULL)
        @Nullable String message,
    @Schema(description = "That of the reading which caused it, or a timer's deadline")
        Instant time,
    @Schema(description = "In the order of FROM; opaque for types that the caller may not read")
        List<String> subjects,
    @Schema(implementation = Map.class, example = "{\"id\": \"arm-1\", \"distance\": 28.9}")
        @JsonRawValue
        @Nullable String row,
    int priority,
    @Schema(description = "Given if later ones have overtaken it, so that it is only history")
        @JsonInclude(Include.NON_DEFAULT)
        boolean late) {

  /** A notification's id, the same at the hub and all agents. Webhook ids forbid a full stop. */
  public static String id(UUID subscription, String node, long sequence) {
    return NotificationEntry.idPrefix(subscription) + node + "_" + sequence;
  }
}
