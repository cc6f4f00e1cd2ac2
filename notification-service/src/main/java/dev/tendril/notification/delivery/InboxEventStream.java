package dev.tendril.notification.delivery;

import dev.tendril.notification.inbox.InboxReader.ReadRequest;
import dev.tendril.subscriptions.InboxContents;
import dev.tendril.subscriptions.InboxSseFormatter;
import dev.tendril.subscriptions.NotificationView;
import java.util.List;
import java.util.function.Consumer;

/** Streams an inbox to one client as server-sent events. */
final class InboxEventStream implements WaitingInboxRequest {

  private final InboxLinkResponse outlet;
  private final Consumer<List<NotificationView>> delivered;
  private volatile ReadRequest query;
  private final InboxSseFormatter text = new InboxSseFormatter();

  InboxEventStream(
      ReadRequest query, InboxLinkResponse outlet, Consumer<List<NotificationView>> delivered) {
    this.query = query;
    this.outlet = outlet;
    this.delivered = delivered;
  }

  @Override
  public ReadRequest query() {
    return query;
  }

  @Override
  public boolean ready() {
    return outlet.ready();
  }

  @Override
  public boolean onContents(InboxContents contents) {
    if (send(text.of(contents))) {
      delivered.accept(contents.items());
    }
    query = new ReadRequest(query.subscription(), contents.position(), query.most(), query.admin());
    if (contents.last()) {
      outlet.close();
    }
    return contents.more();
  }

  @Override
  public void onOutage() {
    send(text.stalled());
  }

  @Override
  public void onDeleted() {
    send(text.deleted());
    outlet.close();
  }

  private boolean send(String events) {
    return !events.isEmpty() && outlet.write(events);
  }
}
