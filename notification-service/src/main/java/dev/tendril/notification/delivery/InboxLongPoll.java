package dev.tendril.notification.delivery;

import dev.tendril.api.ApiException;
import dev.tendril.notification.inbox.InboxReader.ReadRequest;
import dev.tendril.platform.requests.ProblemResponseMapper;
import dev.tendril.subscriptions.InboxContents;
import dev.tendril.subscriptions.LongPollCondition;
import dev.tendril.subscriptions.LongPollResponse;
import dev.tendril.subscriptions.NotificationView;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;

/** A poll that is answered when notifications arrive, the safety state changes, or time is up. */
final class InboxLongPoll implements WaitingInboxRequest {
  private final ReadRequest query;
  private final LongPollCondition condition;
  private final InboxLinkResponse response;
  private final Consumer<List<NotificationView>> delivered;
  private volatile InboxContents latest;

  /** {@code first} is a read of the inbox that did not meet the condition. */
  InboxLongPoll(
      ReadRequest query,
      LongPollCondition condition,
      InboxContents first,
      InboxLinkResponse response,
      Consumer<List<NotificationView>> delivered) {
    this.query = query;
    this.condition = condition;
    this.latest = first;
    this.response = response;
    this.delivered = delivered;
  }

  static ResponseEntity<LongPollResponse> answerOf(InboxContents contents) {
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_JSON)
        .body(LongPollResponse.of(contents));
  }

  @Override
  public ReadRequest query() {
    return query;
  }

  @Override
  public boolean ready() {
    return response.ready();
  }

  @Override
  public boolean onContents(InboxContents contents) {
    if (!condition.metBy(contents)) {
      latest = contents;
    } else if (response.answer(answerOf(contents))) {
      delivered.accept(contents.items());
    }
    return false;
  }

  @Override
  public void onOutage() {
    refuse(new ApiException(503, "The database is out of reach. Try again shortly."));
  }

  @Override
  public void onDeleted() {
    refuse(ApiException.missing("subscription", query.subscription()));
  }

  void onTimeout() {
    if (ready()) {
      response.answer(answerOf(latest));
    } else {
      // Its inbox is not read while the link is congested, so the last verdict may be outdated.
      refuse(new ApiException(503, "The hub is too busy to answer. Try again shortly."));
    }
  }

  private void refuse(ApiException problem) {
    response.answer(ProblemResponseMapper.answer(problem));
  }
}
