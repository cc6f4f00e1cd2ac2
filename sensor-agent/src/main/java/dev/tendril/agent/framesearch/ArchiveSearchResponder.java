package dev.tendril.agent.framesearch;

import dev.tendril.agent.camera.CameraFrameProcessor;
import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.AgentPeriodicScheduler.PeriodicTask;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.api.ApiException;
import dev.tendril.dpl.SensorTaskQuery;
import dev.tendril.dpl.pushdown.UploadedTask;
import dev.tendril.dpl.watching.UploadedTaskMode;
import dev.tendril.dpl.watching.UploadedTaskMode.ArchiveSearch;
import dev.tendril.model.BadInputException;
import dev.tendril.model.CameraSearchResult;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/** Tells the hub which cameras have a frame archive, and runs the hub's searches of them. */
public final class ArchiveSearchResponder {
  private static final Duration RETRY = Duration.ofSeconds(2);
  private static final Duration REMINDER = Duration.ofHours(1);

  private final Clock clock;
  private final AgentStatusRegistry status;
  private final AgentHubClient hub;
  private final List<CameraFrameProcessor> cameras;
  private final LongAdder searches;
  private final Optional<PeriodicTask> answering;
  private final Set<ArchiveSearch> answered = new HashSet<>();
  private volatile List<UploadedTask> asked = List.of();
  private long nextReminder = System.nanoTime();

  public ArchiveSearchResponder(
      Clock clock,
      AgentStatusRegistry status,
      AgentPeriodicScheduler scheduler,
      AgentHubClient hub,
      List<CameraFrameProcessor> all) {
    this.clock = clock;
    this.status = status;
    this.hub = hub;
    cameras = all.stream().filter(camera -> camera.archive().isPresent()).toList();
    searches = status.counter("camera.searches");
    if (cameras.isEmpty()) {
      answering = Optional.empty();
    } else {
      answering = Optional.of(scheduler.every(RETRY, "searches", this::answerAll));
      scheduler.every(RETRY, "archives", this::announce);
    }
  }

  /** Takes the hub's full list of work for this agent, and picks out the pending searches. */
  public void onUploads(List<UploadedTask> uploads) {
    asked = uploads;
    answering.ifPresent(PeriodicTask::wakeUp);
  }

  private void announce() {
    if (System.nanoTime() - nextReminder < 0) {
      return;
    }
    Duration pause = REMINDER;
    for (CameraFrameProcessor camera : cameras) {
      var request = hub.call("PUT", "/v1/agents/archives/%s/%s", camera.source(), camera.id());
      String about = "camera %s (searches)".formatted(camera.id());
      AgentHubClient.Response answer = request.json(Map.of()).send();
      try {
        answer.ok();
        status.clearFault(about);
      } catch (ApiException refusal) {
        // Go on to the other cameras, or a search that omitted them would look complete.
        status.fault(about, refusal);
        pause = RETRY;
      }
    }
    nextReminder = System.nanoTime() + pause.toNanos();
  }

  private void answerAll() {
    Set<ArchiveSearch> open = new HashSet<>();
    for (UploadedTask upload : asked) {
      if (UploadedTaskMode.read(upload.orders()).orElse(null) instanceof ArchiveSearch search) {
        open.add(search);
        // Agents that share a key get each other's searches, so answer only for local cameras.
        for (CameraFrameProcessor camera : cameras) {
          boolean local =
              camera.id().equals(search.camera()) && camera.source().equals(search.from());
          if (local && !answered.contains(search)) {
            answer(search, find(upload, search, camera));
          }
        }
      }
    }
    answered.retainAll(open);
  }

  private CameraSearchResult find(
      UploadedTask upload, ArchiveSearch search, CameraFrameProcessor camera) {
    try {
      var task =
          SensorTaskQuery.compile(upload.query(), upload.parameters()).withParams(upload.params());
      // Use at most a tenth of the heap, since sending makes several copies of the result.
      int room = (int) Math.min(search.bytes(), Runtime.getRuntime().maxMemory() / 10);
      return new FrameArchiveSearch(task, camera.view(), camera.archive().orElseThrow(), room)
          .run(clock.instant());
    } catch (BadInputException e) {
      return new CameraSearchResult(List.of(), e.getMessage(), null);
    }
  }

  private void answer(ArchiveSearch search, CameraSearchResult findings) {
    var request = hub.call("PUT", "/v1/agents/searches/%s", search.id()).json(findings);
    AgentHubClient.Response answer = request.within(Duration.ofMinutes(2)).send();
    answered.add(search);
    searches.increment();
    // A 404 only means that the hub has stopped waiting for this search.
    if (answer.status() != 404) {
      answer.ok();
    }
  }
}
