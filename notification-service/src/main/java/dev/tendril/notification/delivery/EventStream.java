package dev.tendril.notification.delivery;

import dev.tendril.model.Json;
import dev.tendril.notification.inbox.Inboxes.Contents;
import dev.tendril.notification.inbox.Inboxes.Look;
import dev.tendril.notification.inbox.Notification;
import dev.tendril.notification.subscriptions.State;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * An inbox as server-sent events. Notifications are unnamed events, so that a plain client sees
 * nothing else; a change of {@link Status} is an event named {@code status}.
 */
final class EventStream implements Listener {
  /** How many notifications are read for a stream at once, and so the most it ever buffers. */
  static final int GULP = 100;

  private static final long QUIET = Duration.ofSeconds(4).toNanos();

  private final Outlet outlet;
  private final Consumer<List<Notification>> delivered;
  private volatile Look look;
  private Status told = Status.WELL;
  private long lastWrite = System.nanoTime() - QUIET;

  EventStream(Look look, Outlet outlet, Consumer<List<Notification>> delivered) {
    this.look = look;
    this.outlet = outlet;
    this.delivered = delivered;
  }

  @Override
  public Look look() {
    return look;
  }

  @Override
  public boolean ready() {
    return outlet.ready();
  }

  @Override
  public boolean take(Contents contents, boolean stalled) {
    boolean more = contents.more();
    boolean ended = contents.state() == State.ENDED;
    Status status = Status.of(contents, stalled);
    StringBuilder events = new StringBuilder();
    // A client may stop reading when it hears of the end, so that comes last.
    if (!ended) {
      tell(status, events);
    }
    for (Notification notification : contents.items()) {
      events.append("id: ").append(notification.id()).append("\ndata: ");
      events.append(Json.TEXT.writeValueAsString(notification)).append("\n\n");
    }
    if (ended && !more) {
      tell(status, events);
    }
    if (send(events)) {
      delivered.accept(contents.items());
    }
    look = new Look(look.subscription(), contents.position(), look.most(), look.admin());
    if (ended && !more) {
      outlet.close();
    }
    return more;
  }

  @Override
  public void outage() {
    send(tell(told.whileStalled(), new StringBuilder()));
  }

  @Override
  public void gone() {
    send(tell(told.deleted(), new StringBuilder()));
    outlet.close();
  }

  private StringBuilder tell(Status status, StringBuilder events) {
    if (!status.equals(told)) {
      told = status;
      events.append("event: status\ndata: ");
      events.append(Json.TEXT.writeValueAsString(status)).append("\n\n");
    }
    return events;
  }

  /** With nothing to say it sends a heartbeat, if one is due. */
  private boolean send(StringBuilder events) {
    if (events.isEmpty() && System.nanoTime() - lastWrite < QUIET) {
      return false;
    }
    lastWrite = System.nanoTime();
    return outlet.write(events.isEmpty() ? ": alive\n\n" : events.toString());
  }
}
