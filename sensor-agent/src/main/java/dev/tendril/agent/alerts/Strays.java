package dev.tendril.agent.alerts;

import dev.tendril.agent.hub.Hub;
import dev.tendril.agent.watchdogs.Watchdogs;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Asks the hub whether people who have fallen quiet here now report to it instead. */
final class Strays implements Runnable {
  /** Those who have long been quiet are asked after in one round of so many. */
  private static final int ROUNDS = 30;

  private record Sightings(List<SubjectState> items) {}

  private final Hub hub;
  private final Watchdogs watchdogs;
  private int round;

  Strays(Hub hub, Watchdogs watchdogs) {
    this.hub = hub;
    this.watchdogs = watchdogs;
  }

  @Override
  public void run() {
    if (hub.online()) {
      round = (round + 1) % ROUNDS;
      Map<SubjectId, Instant> missed = watchdogs.missed(round == 0);
      if (!missed.isEmpty()) {
        watchdogs.yieldToHub(
            hub.call("POST", "/v1/agents/sightings")
                .json(Map.of("subjects", missed))
                .gzip()
                .send()
                .as(Sightings.class)
                .items());
      }
    }
  }
}
