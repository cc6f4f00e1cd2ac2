package dev.tendril.subscriptions;

import java.util.List;

/**
 * The result of one read of an inbox (a subscription's stored notifications).
 *
 * @param position where the next read continues; valid only at the hub or agent that gave it
 * @param more whether more notifications follow these
 */
public record InboxContents(
    SubscriptionStatus status,
    int backlog,
    List<NotificationView> items,
    long position,
    boolean more) {
  /** Whether nothing can follow, since the subscription has ended and this is its last page. */
  public boolean last() {
    return status.state() == SubscriptionState.ENDED && !more;
  }
}
