package dev.tendril.agent.alerts;

import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.watchdogs.AgentWatchdogRunner;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Polls the hub for newer values of this agent's subjects, which may also report to the hub. */
final class HubSubjectStatePoller implements Runnable {
  /** The hub is asked about long-silent subjects only once in this many polls. */
  private static final int ROUNDS = 30;

  /** The hub is asked again about the same property only once in this many polls. */
  private static final int ITEM_ROUNDS = 5;

  private record Sightings(List<SubjectState> items) {}

  private final AgentHubClient hub;
  private final AgentWatchdogRunner watchdogs;
  private int round;

  HubSubjectStatePoller(AgentHubClient hub, AgentWatchdogRunner watchdogs) {
    this.hub = hub;
    this.watchdogs = watchdogs;
  }

  @Override
  public void run() {
    if (hub.online()) {
      round = (round + 1) % ROUNDS;
      Map<SubjectId, Instant> missed = watchdogs.missed(round == 0);
      if (!missed.isEmpty()) {
        watchdogs.yieldToHub(ask("subjects", missed));
      }
      var unsent = watchdogs.unsentItems(round % ITEM_ROUNDS == 0);
      if (!unsent.isEmpty()) {
        watchdogs.complete(unsent, ask("items", unsent));
      }
    }
  }

  private List<SubjectState> ask(String field, Map<SubjectId, ?> question) {
    var request = hub.call("POST", "/v1/agents/sightings").json(Map.of(field, question));
    return request.gzip().send().as(Sightings.class).items();
  }
}
