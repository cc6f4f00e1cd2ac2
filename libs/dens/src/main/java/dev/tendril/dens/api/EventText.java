package dev.tendril.dens.api;

import dev.tendril.model.Json;
import java.util.List;

/**
 * The text of one stream of server-sent events. Notifications are unnamed events, so that a plain
 * client sees nothing else; a change of {@link Status} is an event named {@code status}.
 */
public final class EventText {
  public static final String ALIVE = ": alive\n\n";

  /** What a stream is taken to start with. */
  private Status told = new Status(State.ACTIVE, null, 0, false, null);

  /** Empty if there is nothing new to say. */
  public String of(List<NotificationView> notifications, boolean more, Status status) {
    // A client may stop reading when it hears of the end, so that comes last.
    boolean ended = status.state() == State.ENDED;
    StringBuilder events = new StringBuilder(ended ? "" : tell(status));
    for (NotificationView notification : notifications) {
      events.append("id: ").append(notification.id()).append("\ndata: ");
      events.append(Json.TEXT.writeValueAsString(notification)).append("\n\n");
    }
    return events.append(ended && !more ? tell(status) : "").toString();
  }

  public String stalled() {
    return tell(new Status(told.state(), told.reason(), told.removed(), true, told.unreachable()));
  }

  public String deleted() {
    return tell(
        new Status(State.ENDED, "The subscription was deleted.", told.removed(), false, null));
  }

  private String tell(Status status) {
    if (status.equals(told)) {
      return "";
    }
    told = status;
    return "event: status\ndata: " + Json.TEXT.writeValueAsString(status) + "\n\n";
  }
}
