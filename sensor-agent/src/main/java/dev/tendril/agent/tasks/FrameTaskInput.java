package dev.tendril.agent.tasks;

import dev.tendril.dpl.SensorTaskQuery;
import dev.tendril.dpl.eval.CameraFrameAnalyser;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One camera frame as the input of a task: a query that the hub has sent to this agent.
 *
 * @param whole the camera itself, which is the subject for a task that reads no regions
 * @param regions the subjects for a task that runs once for each image region
 */
public record FrameTaskInput(
    Instant time, CameraFrameAnalyser sight, Subject whole, List<Subject> regions) {
  /** A camera or an image region, with the constant values that each of its readings carries. */
  public record Subject(String id, ItemValues items) {}

  /** Runs the task on this frame, and returns the readings that it produces. */
  public List<Reading> results(SensorTaskQuery task, Instant now) {
    // Keep the region's polygon only if selected by name, or SELECT * would repeat it per frame.
    boolean wantsOutline =
        task.columns().stream().anyMatch(SensorTaskQuery.REGION::equalsIgnoreCase);
    List<Reading> results = new ArrayList<>();
    for (Subject subject : task.perRegion() ? regions : List.of(whole)) {
      task.apply(new Reading(subject.id(), time, 0, subject.items()), now, sight)
          .map(items -> wantsOutline ? items : withoutOutline(items))
          .ifPresent(items -> results.add(new Reading(subject.id(), time, 0, items)));
    }
    return results;
  }

  private static ItemValues withoutOutline(ItemValues items) {
    Map<String, Object> rest = new LinkedHashMap<>(items.map());
    rest.remove(SensorTaskQuery.REGION);
    return new ItemValues(rest);
  }
}
