package dev.tendril.notification.delivery;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.notification.inbox.Inboxes.Contents;
import dev.tendril.notification.inbox.Inboxes.Look;
import dev.tendril.notification.inbox.Notification;
import dev.tendril.notification.subscriptions.State;
import dev.tendril.platform.api.Problem;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.async.DeferredResult;

/**
 * A request that is answered with the first notifications, or empty at a stall or when time is up.
 */
final class LongPoll implements Listener {
  @Schema(name = "Inbox")
  record Answer(
      @Schema(description = "Not yet acknowledged, oldest first") List<Notification> items,
      @Nullable String next,
      State state,
      @Schema(description = "Why it is not active") @JsonInclude(JsonInclude.Include.NON_NULL)
          @Nullable String reason,
      @Schema(description = "All that wait, these included") int backlog,
      @Schema(description = "Notifications removed unacknowledged, ever") long removed,
      @Schema(description = "Whether the hub is behind, so that silence means nothing")
          boolean stalled) {}

  private final Look look;
  private final boolean patient;
  private final Consumer<List<Notification>> delivered;
  private final DeferredResult<Answer> result;
  private volatile @Nullable Answer empty;

  LongPoll(Look look, Duration wait, Consumer<List<Notification>> delivered) {
    this.look = look;
    this.patient = wait.toMillis() > 0;
    this.delivered = delivered;
    this.result = new DeferredResult<>(wait.toMillis());
    result.onTimeout(this::giveUp);
  }

  DeferredResult<Answer> result() {
    return result;
  }

  @Override
  public Look look() {
    return look;
  }

  @Override
  public boolean ready() {
    return !result.isSetOrExpired();
  }

  @Override
  public boolean take(Contents contents, boolean stalled) {
    List<Notification> items = contents.items();
    Answer answer =
        new Answer(
            items,
            contents.more() ? items.get(items.size() - 1).id() : null,
            contents.state(),
            contents.reason(),
            contents.backlog(),
            contents.removed(),
            stalled);
    Answer before = empty;
    boolean justStalled = stalled && before != null && !before.stalled();
    if (patient && !justStalled && items.isEmpty() && contents.state() != State.ENDED) {
      empty = answer;
    } else if (result.setResult(answer)) {
      delivered.accept(items);
    }
    return false;
  }

  @Override
  public void outage() {
    result.setErrorResult(new Problem(503, "The database is out of reach. Try again shortly."));
  }

  @Override
  public void gone() {
    result.setErrorResult(Problem.missing("subscription", look.subscription()));
  }

  private void giveUp() {
    Answer nothing = empty;
    if (nothing != null) {
      result.setResult(nothing);
    }
  }
}
