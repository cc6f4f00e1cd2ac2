package dev.tendril.agent.mesh;

import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.AgentPeriodicScheduler.PeriodicTask;
import dev.tendril.dens.AgentReplica;
import dev.tendril.dens.merge.MeshMessage;
import dev.tendril.dens.merge.MeshMessage.BranchHashes;
import dev.tendril.dens.merge.MeshMessage.LeafHashes;
import dev.tendril.dens.merge.MeshMessage.MergeStep;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Syncs this agent's subscriptions and inboxes with the hub's, whenever either side changes. */
final class AgentToHubReplicator {
  private static final Duration WAIT = Duration.ofSeconds(25);

  /** The retry delay after a failure. A change on either side triggers a sync at once. */
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private record PollResponse(String edition) {}

  private final String name;
  private final AgentHubClient hub;
  private final AgentReplica replica;
  private final PeriodicTask merging;
  private final PeriodicTask listening;
  private final AtomicBoolean hubChanged = new AtomicBoolean();
  private volatile @Nullable BranchHashes agreed;
  private volatile boolean busy;
  private volatile boolean failed;
  private volatile boolean polling;
  private boolean reportedUp;
  private String edition = "";

  AgentToHubReplicator(
      String name, AgentHubClient hub, AgentReplica replica, AgentPeriodicScheduler scheduler) {
    this.name = name;
    this.hub = hub;
    this.replica = replica;
    merging = scheduler.every(PAUSE, "mesh-merge", this::merge);
    listening = scheduler.every(PAUSE, "mesh-news", this::listen);
  }

  /** Tells the replica whether the hub link works, and triggers a merge after a local change. */
  void check() {
    boolean works = polling && !failed && hub.online();
    if (works != reportedUp) {
      replica.uplink(works);
      reportedUp = works;
    }
    if (!busy && !failed && changed(replica.summary())) {
      merging.wakeUp();
    }
  }

  private boolean changed(BranchHashes now) {
    BranchHashes before = agreed;
    return before == null || !before.sameAs(now);
  }

  private void listen() {
    String path = "/v1/mesh/news?agent=%s&after=%s&wait=%ss&failing=%s";
    var request = hub.call("GET", path, name, edition, WAIT.toSeconds(), failed);
    String now;
    try {
      now = request.within(WAIT.plusSeconds(10)).send().as(PollResponse.class).edition();
    } catch (RuntimeException | Error e) {
      edition = "";
      polling = false;
      throw e;
    }
    polling = true;
    if (!now.equals(edition)) {
      edition = now;
      hubChanged.set(true);
      merging.wakeUp();
    }
    listening.wakeUp();
  }

  private void merge() {
    BranchHashes summary = replica.summary();
    if (!hubChanged.getAndSet(false) && !changed(summary)) {
      return;
    }
    agreed = null;
    busy = true;
    try {
      round(summary);
      failed = false;
    } catch (RuntimeException | Error e) {
      failed = true;
      throw e;
    } finally {
      busy = false;
    }
  }

  private void round(BranchHashes summary) {
    Optional<MergeStep> answer = ask(summary);
    if (answer.orElse(null) instanceof LeafHashes leaves && leaves.differing().isEmpty()) {
      agreed = summary;
    }
    while (answer.isPresent()) {
      answer = replica.answer(answer.get()).flatMap(this::ask);
    }
  }

  private Optional<MergeStep> ask(MergeStep step) {
    var request =
        hub.call("POST", "/v1/mesh/merges").body("application/octet-stream", step.bytes());
    byte[] body = request.send().ok().body();
    return body.length == 0 ? Optional.empty() : Optional.of((MergeStep) MeshMessage.read(body));
  }
}
