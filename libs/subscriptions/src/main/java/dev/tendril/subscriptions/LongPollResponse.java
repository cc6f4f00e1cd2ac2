package dev.tendril.subscriptions;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.Verdict;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A page of a subscription's notifications, with the subscription's status. */
@Schema(name = "Inbox")
public record LongPollResponse(
    @Schema(description = "Not yet acknowledged, oldest first") List<NotificationView> items,
    @Nullable String next,
    SubscriptionState state,
    @Schema(description = "Why it is not active") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable String reason,
    @Schema(description = "All that wait, these included") int backlog,
    @Schema(description = "Notifications removed unacknowledged, ever") long removed,
    @Schema(description = "Whether the hub is behind, so that silence means nothing")
        boolean stalled,
    @Schema(description = "The publishers that are out of reach, if any are")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable List<String> unreachable,
    @Schema(description = "At an agent: given while no agent in reach has the hub")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean cutOff,
    Verdict verdict) {

  public static LongPollResponse of(InboxContents contents) {
    List<NotificationView> items = contents.items();
    SubscriptionStatus status = contents.status();
    return new LongPollResponse(
        items,
        contents.more() && !items.isEmpty() ? items.get(items.size() - 1).id() : null,
        status.state(),
        status.reason(),
        contents.backlog(),
        status.removed(),
        status.stalled(),
        status.unreachable(),
        status.cutOff(),
        status.verdict());
  }
}
