package dev.tendril.agent.camera;

import dev.tendril.agent.tasks.FrameTaskInput;
import dev.tendril.agent.tasks.FrameTaskInput.Subject;
import dev.tendril.dpl.SensorTaskQuery;
import dev.tendril.dpl.eval.CameraFrameAnalyser;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The subjects that a camera's frames give readings for: the camera, and each image region. */
public final class CameraRegions {
  /** A polygon that covers any picture. The part outside the picture is ignored. */
  private static final List<List<Integer>> EVERYTHING =
      List.of(List.of(0, 0), List.of(100_000, 0), List.of(100_000, 100_000), List.of(0, 100_000));

  private final Subject whole;
  private final List<Subject> regions;

  /** Without a regions file, the whole picture is the only region. */
  public CameraRegions(String camera, Map<String, Object> values, @Nullable Path file) {
    whole = subject(camera, camera, values, Map.of(), EVERYTHING);
    Function<NamedImageRegion, Subject> toSubject =
        it -> subject(it.id().toString(), camera, values, it.values(), corners(it));
    regions =
        file == null
            ? List.of(whole)
            : NamedImageRegion.read(file).stream().map(toSubject).toList();
  }

  public FrameTaskInput at(Instant time, CameraFrameAnalyser probe) {
    return new FrameTaskInput(time, probe, whole, regions);
  }

  @Nullable Point location() {
    return whole.items().get(ItemValues.LOCATION) instanceof Point point ? point : null;
  }

  private static Object corners(NamedImageRegion outline) {
    return outline.region().corners().stream().map(each -> List.of(each.x(), each.y())).toList();
  }

  private static Subject subject(
      String id, String camera, Map<String, ?> common, Map<String, ?> own, Object region) {
    Map<String, Object> items = new LinkedHashMap<>(common);
    items.putAll(own);
    items.put(SensorTaskQuery.CAMERA, camera);
    items.put(SensorTaskQuery.REGION, region);
    return new Subject(id, ItemValues.of(items).checked());
  }
}
