package dev.tendril.cli.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Long-polls a subscription, retrying through outages, and sends receipts for what was shown. */
public final class NotificationPoller {
  /** Twice the duration of a long poll. */
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** How many times to try the final receipt, so that an outage cannot block the exit. */
  private static final int LAST_ATTEMPTS = 3;

  /** Receives the subscription's notifications, and its verdict (overall state, such as clear). */
  public interface Listener {
    /** Shows a notification. Returns false to stop polling. */
    boolean show(JsonNode notification);

    /** Called at the start and on each change, with the verdict's state and reasons as text. */
    void verdictChanged(String verdict);
  }

  private final HubApiClient hub;
  private final String path;

  /** IDs that were shown but have no receipt yet, so that a redelivery is not shown again. */
  private final Set<JsonNode> shown = new HashSet<>();

  private boolean wanted = true;

  /** The verdict state last passed to the listener; empty while the hub is unreachable. */
  private String state = "";

  private List<String> codes = List.of();

  public NotificationPoller(HubApiClient hub, String subscription) {
    this.hub = hub;
    this.path = HubApiClient.path("/v1/subscriptions/%s", subscription);
  }

  /** Polls until the listener asks to stop and the last receipt is sent or given up. */
  public void follow(Listener listener) throws InterruptedException {
    boolean inContact = true;
    int attempts = LAST_ATTEMPTS;
    while (wanted || (!shown.isEmpty() && --attempts > 0)) {
      try {
        if (wanted) {
          String wait = state.isEmpty() ? "" : "?wait=5s&verdict=" + state;
          JsonNode page = hub.get(path + "/notifications" + wait, TIMEOUT);
          inContact = true;
          show(page, listener);
          tellVerdict(page.path("verdict"), listener);
          failIfOver(page);
        }
        giveReceipt();
      } catch (CommandFailedException e) {
        if (!e.isOutage()) {
          throw e;
        }
        if (inContact) {
          listener.verdictChanged("unknown: no contact, trying again: " + e.getMessage());
          inContact = false;
          state = "";
        }
        SECONDS.sleep(1);
      }
    }
  }

  public void unsubscribe() throws InterruptedException {
    hub.delete(path);
  }

  private void tellVerdict(JsonNode verdict, Listener listener) {
    String now = verdict.path("state").asString("unknown");
    JsonNode reasons = verdict.path("reasons");
    List<String> nowCodes = reasons.findValuesAsString("code");
    if (!now.equals(state) || !nowCodes.equals(codes)) {
      state = now;
      codes = nowCodes;
      String why =
          reasons.valueStream().map(it -> it.path("message").asString()).collect(joining(" "));
      listener.verdictChanged(why.isEmpty() ? now : now + ": " + why);
    }
  }

  private static void failIfOver(JsonNode page) {
    String state = page.path("state").asString();
    if (page.path("items").isEmpty() && Set.of("ended", "suspended").contains(state)) {
      throw new CommandFailedException(
          "the subscription is " + state + ": " + page.path("reason").asString(""));
    }
  }

  private void show(JsonNode page, Listener listener) {
    for (JsonNode notification : page.path("items")) {
      if (wanted && shown.add(notification.path("id"))) {
        wanted = listener.show(notification);
      }
    }
  }

  /** Reports the shown notifications as delivered, but not as read: nobody may be watching. */
  private void giveReceipt() throws InterruptedException {
    if (!shown.isEmpty()) {
      hub.post(path + "/acks", Map.of("ids", List.copyOf(shown), "receipt", true), TIMEOUT);
      shown.clear();
    }
  }
}
