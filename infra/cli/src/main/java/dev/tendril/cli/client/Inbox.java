package dev.tendril.cli.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Follows one subscription through outages, and acknowledges what has been shown. */
public final class Inbox {
  /** Whoever is shown the notifications. */
  public interface Reader {
    /** Returns whether more are wanted. */
    boolean show(JsonNode notification);

    /**
     * Says that contact or the hub's clock has been lost or regained, since silence must not read
     * as safe.
     */
    void tell(String news);
  }

  private final HubClient hub;
  private final String path;

  /** Shown but not yet acknowledged, so that an outage between the two shows nothing twice. */
  private final Set<JsonNode> shown = new HashSet<>();

  private boolean wanted = true;
  private boolean stalled;

  public Inbox(HubClient hub, String subscription) {
    this.hub = hub;
    this.path = HubClient.path("/v1/subscriptions/%s", subscription);
  }

  /** Returns once the reader wants no more. */
  public void follow(Reader reader) throws InterruptedException {
    boolean inContact = true;
    while (wanted || !shown.isEmpty()) {
      try {
        if (wanted) {
          JsonNode page = hub.get(path + "/notifications?wait=" + (inContact ? "5s" : "0s"));
          if (!inContact) {
            reader.tell("back in contact");
            inContact = true;
          }
          tellState(page, reader);
          show(page, reader);
        }
        acknowledge();
      } catch (Failure e) {
        if (!e.isOutage()) {
          throw e;
        }
        if (inContact) {
          reader.tell("no contact, trying again: " + e.getMessage());
          inContact = false;
        }
        SECONDS.sleep(1);
      }
    }
  }

  public void unsubscribe() throws InterruptedException {
    hub.delete(path);
  }

  private void tellState(JsonNode page, Reader reader) {
    if (page.path("stalled").asBoolean(false) != stalled) {
      stalled = !stalled;
      reader.tell(stalled ? "the hub is stalled; notifications will be late" : "the stall is over");
    }
    String state = page.path("state").asString();
    if (page.path("items").isEmpty() && Set.of("ended", "suspended").contains(state)) {
      throw new Failure("the subscription is " + state + ": " + page.path("reason").asString(""));
    }
  }

  private void show(JsonNode page, Reader reader) {
    for (JsonNode notification : page.path("items")) {
      if (wanted && shown.add(notification.path("id"))) {
        wanted = reader.show(notification);
      }
    }
  }

  private void acknowledge() throws InterruptedException {
    if (!shown.isEmpty()) {
      hub.post(path + "/acks", Map.of("ids", List.copyOf(shown)));
      shown.clear();
    }
  }
}
