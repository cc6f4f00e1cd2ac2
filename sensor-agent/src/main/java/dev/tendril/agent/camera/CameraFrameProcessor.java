package dev.tendril.agent.camera;

import dev.tendril.agent.outbox.PurgedSubjectRegistry;
import dev.tendril.agent.pipeline.SeenSensorTracker;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.tasks.AgentTaskRunner;
import dev.tendril.model.BadInputException;
import dev.tendril.model.SubjectId;
import dev.tendril.vision.DecodedImage;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes and archives a camera's frames, and runs the hub's queries (tasks) on them, serially. */
public final class CameraFrameProcessor {
  private static final String TYPE = "Camera";

  private final AgentStatusRegistry status;
  private final SeenSensorTracker sensors;
  private final PurgedSubjectRegistry purges;
  private final AgentTaskRunner tasks;
  private final String id;
  private final String source;
  private final CameraRegions view;
  private final @Nullable FrameArchive archive;
  private final LongAdder frames;
  private final LongAdder broken;
  private @Nullable FrameAnalysis last;
  private @Nullable BadInputException regionError;

  public CameraFrameProcessor(
      AgentStatusRegistry status,
      SeenSensorTracker sensors,
      PurgedSubjectRegistry purges,
      AgentTaskRunner tasks,
      String id,
      String source,
      CameraRegions view,
      @Nullable FrameArchive archive) {
    this.status = status;
    this.sensors = sensors;
    this.purges = purges;
    this.tasks = tasks;
    this.id = id;
    this.source = source;
    this.view = view;
    this.archive = archive;
    frames = status.counter("camera.frames");
    broken = status.counter("camera.broken");
  }

  public String id() {
    return id;
  }

  public String source() {
    return source;
  }

  public CameraRegions view() {
    return view;
  }

  public Optional<FrameArchive> archive() {
    return Optional.ofNullable(archive);
  }

  /** Whether a task reads this camera, or it has an archive and the hub has sent a task list. */
  boolean needsFrames() {
    return tasks.anyReads(source) || (archive != null && tasks.known());
  }

  /**
   * Archives the frame and runs the tasks on it.
   *
   * @param name the frame's name in error messages
   * @throws dev.tendril.api.ApiException 503 if there is no room for the results
   */
  public void process(String name, Instant time, byte[] bytes) {
    DecodedImage picture;
    try {
      picture = DecodedImage.decode(bytes);
    } catch (BadInputException e) {
      reject(name, e);
      return;
    }
    sensors.heard(new SubjectId(TYPE, id), view.location());
    if (archive != null && lastPurge(purges::at).map(time::isAfter).orElse(true)) {
      try {
        archive.add(time, bytes);
        status.clearFault(label("archive"));
      } catch (BadInputException e) {
        status.fault(label("archive"), e);
      }
    }
    regionError = null;
    FrameAnalysis scene = new FrameAnalysis(() -> picture, last, cause -> regionError = cause);
    tasks.runOnFrame(source, view.at(time, scene));
    last = scene.forNextFrame();
    frames.increment();
    status.clearFault(label("frames"));
    if (regionError == null) {
      status.clearFault(label("regions"));
    } else {
      status.fault(label("regions"), regionError);
    }
  }

  /** If the hub deleted (purged) this camera's data, deletes the frames archived until then. */
  void purge(PurgedSubjectRegistry.PurgeTimes purged) {
    if (archive != null) {
      lastPurge(purged).ifPresent(archive::clearTo);
    }
  }

  /** When the hub last deleted this camera's data, under any subject type that it reports as. */
  private Optional<Instant> lastPurge(PurgedSubjectRegistry.PurgeTimes purged) {

    return Stream.concat(Stream.of(TYPE), tasks.typesFedBy(source))
        .flatMap(type -> purged.at(new SubjectId(type, id)).stream())
        .max(Comparator.naturalOrder());
  }

  /** Counts a broken frame, and reports a fault until the next good frame. */
  void reject(String name, BadInputException cause) {
    broken.increment();
    status.fault(label("frames"), name + ": " + cause.getMessage());
  }

  String label(String aspect) {
    return "camera %s (%s)".formatted(id, aspect);
  }
}
