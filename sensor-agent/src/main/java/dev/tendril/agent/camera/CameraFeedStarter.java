package dev.tendril.agent.camera;

import static java.util.Objects.requireNonNullElse;

import dev.tendril.agent.config.AgentConfig;
import dev.tendril.agent.outbox.PurgedSubjectRegistry;
import dev.tendril.agent.pipeline.SeenSensorTracker;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.tasks.AgentTaskRunner;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.UnitConverter;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Creates the configured cameras, and connects each to its folder, URL or video. */
public final class CameraFeedStarter implements AutoCloseable {
  private static final Duration RECONNECT = Duration.ofSeconds(2);
  private static final String DEFAULT_AGE = "7 days";

  private final AgentConfig config;
  private final Clock clock;
  private final AgentStatusRegistry status;
  private final AgentPeriodicScheduler scheduler;
  private final AgentDatabase store;
  private final List<CameraFrameProcessor> cameras = new ArrayList<>();
  private final List<CameraFeed> feeds = new ArrayList<>();

  public CameraFeedStarter(
      AgentConfig config,
      Clock clock,
      AgentStatusRegistry status,
      AgentPeriodicScheduler scheduler,
      AgentDatabase store,
      SeenSensorTracker sensors,
      PurgedSubjectRegistry purges,
      AgentTaskRunner tasks) {
    this.config = config;
    this.clock = clock;
    this.status = status;
    this.scheduler = scheduler;
    this.store = store;
    store.migrate("camera", ImageFolderPoller.TABLE);
    for (CameraSettings settings :
        config.get("cameras", CameraSettings[].class).orElse(new CameraSettings[0])) {
      if (settings == null) {
        throw new BadInputException("The setting 'cameras' has an empty entry.");
      }
      try {
        check(settings);
        CameraRegions view = regions(settings);
        FrameArchive archive = archive(settings);
        var camera =
            new CameraFrameProcessor(
                status, sensors, purges, tasks, settings.id(), settings.source(), view, archive);
        cameras.add(camera);
        if (archive != null) {
          scheduler.every(Duration.ofMinutes(1), camera.label("expiry"), archive::trim);
          purges.onPurge(camera::purge);
        }
        connect(camera, settings);
      } catch (BadInputException e) {
        throw new BadInputException(
            "Camera '%s': %s".formatted(NameRules.excerpt(settings.id()), e.getMessage()));
      }
    }
  }

  public List<CameraFrameProcessor> all() {
    return List.copyOf(cameras);
  }

  @Override
  public void close() {
    feeds.forEach(CameraFeed::disconnect);
  }

  private void check(CameraSettings settings) {
    settings.check();
    if (cameras.stream().anyMatch(other -> other.id().equalsIgnoreCase(settings.id()))) {
      throw new BadInputException("Another camera has this id.");
    }
  }

  private CameraRegions regions(CameraSettings settings) {
    Path file = settings.regions() == null ? null : config.path(settings.regions());
    return new CameraRegions(settings.id(), requireNonNullElse(settings.values(), Map.of()), file);
  }

  private void connect(CameraFrameProcessor camera, CameraSettings settings) {
    Duration period = settings.period();
    if (settings.folder() != null) {
      var folder = new ImageFolderPoller(clock, store, camera, config.path(settings.folder()));
      scheduler.every(period, camera.label("folder"), folder::poll);
    } else if (settings.snapshot() != null) {
      listen(camera, new HttpCameraFeed(settings.snapshot(), false), period, period);
    } else if (settings.mjpeg() != null) {
      listen(camera, new HttpCameraFeed(settings.mjpeg(), true), period, RECONNECT);
    } else if (settings.video() != null) {
      listen(
          camera, new FfmpegCameraFeed(settings.video(), config::path, period), period, RECONNECT);
    }
  }

  private void listen(
      CameraFrameProcessor camera, CameraFeed feed, Duration period, Duration pause) {
    feeds.add(feed);
    new LatestFrameBuffer(clock, status, scheduler, camera, feed, period, pause);
  }

  private @Nullable FrameArchive archive(CameraSettings settings) {
    CameraSettings.ArchiveLimits bounds = settings.archive();
    if (bounds == null) {
      return null;
    }
    long size = AgentConfig.bytes(bounds.size());
    Duration age = UnitConverter.duration(requireNonNullElse(bounds.age(), DEFAULT_AGE));
    Path folder = store.folder().resolve("frames").resolve(settings.id());
    return new FrameArchive(folder, size, age, clock);
  }
}
