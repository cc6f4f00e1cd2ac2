package dev.tendril.notification.delivery;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.notification.inbox.Inboxes.Contents;
import dev.tendril.notification.subscriptions.State;
import org.jspecify.annotations.Nullable;

/** What a stream's reader needs to know before she may trust silence. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Status(State state, @Nullable String reason, long removed, boolean stalled) {
  /** What a stream is taken to start with. */
  static final Status WELL = new Status(State.ACTIVE, null, 0, false);

  static Status of(Contents contents, boolean stalled) {
    return new Status(contents.state(), contents.reason(), contents.removed(), stalled);
  }

  Status whileStalled() {
    return new Status(state, reason, removed, true);
  }

  Status deleted() {
    return new Status(State.ENDED, "The subscription was deleted.", removed, false);
  }
}
