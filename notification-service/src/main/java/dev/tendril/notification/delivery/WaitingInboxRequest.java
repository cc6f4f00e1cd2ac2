package dev.tendril.notification.delivery;

import dev.tendril.notification.inbox.InboxReader.ReadRequest;
import dev.tendril.subscriptions.InboxContents;

/** An open HTTP request that waits on an inbox. Called by the dispatcher; no method may block. */
interface WaitingInboxRequest {
  ReadRequest query();

  /** False while the client cannot take more. A stream wakes the dispatcher when it can again. */
  boolean ready();

  /** Receives a read of the inbox, maybe empty. Returns true to get the next page at once. */
  boolean onContents(InboxContents contents);

  /** Called when the inbox cannot be read from the database. */
  void onOutage();

  /** Called when the subscription no longer exists. */
  void onDeleted();
}
