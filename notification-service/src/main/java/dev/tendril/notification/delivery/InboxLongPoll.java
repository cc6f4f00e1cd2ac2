package dev.tendril.notification.delivery;

import dev.tendril.api.ApiException;
import dev.tendril.notification.inbox.InboxReader.ReadRequest;
import dev.tendril.subscriptions.InboxContents;
import dev.tendril.subscriptions.LongPollCondition;
import dev.tendril.subscriptions.LongPollResponse;
import dev.tendril.subscriptions.NotificationView;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.async.DeferredResult;

/** A poll that is answered when notifications arrive, the safety state changes, or time is up. */
final class InboxLongPoll implements WaitingInboxRequest {
  private final ReadRequest query;
  private final boolean waits;
  private final Consumer<List<NotificationView>> delivered;
  private final DeferredResult<LongPollResponse> result;
  private final LongPollCondition condition;
  private volatile @Nullable LongPollResponse empty;

  InboxLongPoll(
      ReadRequest query,
      Duration wait,
      LongPollCondition condition,
      Consumer<List<NotificationView>> delivered) {
    this.query = query;
    this.condition = condition;
    this.waits = wait.toMillis() > 0;
    this.delivered = delivered;
    this.result = new DeferredResult<>(wait.toMillis());
    result.onTimeout(this::onTimeout);
  }

  DeferredResult<LongPollResponse> result() {
    return result;
  }

  @Override
  public ReadRequest query() {
    return query;
  }

  @Override
  public boolean ready() {
    return !result.isSetOrExpired();
  }

  @Override
  public boolean onContents(InboxContents contents) {
    LongPollResponse answer = LongPollResponse.of(contents);
    if (waits && !condition.metBy(contents)) {
      empty = answer;
    } else if (result.setResult(answer)) {
      delivered.accept(contents.items());
    }
    return false;
  }

  @Override
  public void onOutage() {
    result.setErrorResult(
        new ApiException(503, "The database is out of reach. Try again shortly."));
  }

  @Override
  public void onDeleted() {
    result.setErrorResult(ApiException.missing("subscription", query.subscription()));
  }

  private void onTimeout() {
    LongPollResponse nothing = empty;
    if (nothing != null) {
      result.setResult(nothing);
    }
  }
}
