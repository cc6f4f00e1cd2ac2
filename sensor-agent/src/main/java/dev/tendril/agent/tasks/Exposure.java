package dev.tendril.agent.tasks;

import dev.tendril.dpl.Task;
import dev.tendril.dpl.eval.Sight;
import dev.tendril.model.Items;
import dev.tendril.model.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One frame, as tasks read it.
 *
 * @param whole the camera, as the subject of a task that reads no region
 * @param regions the subjects of one that does
 */
public record Exposure(Instant time, Sight sight, Subject whole, List<Subject> regions) {
  /** A camera or a region of its picture, with the items that each of its readings has. */
  public record Subject(String id, Items items) {}

  /** What the task makes of this frame. */
  public List<Reading> results(Task task, Instant now) {
    // Every frame would repeat the outlines, if * copied them.
    boolean wantsOutline = task.columns().stream().anyMatch(Task.REGION::equalsIgnoreCase);
    List<Reading> results = new ArrayList<>();
    for (Subject subject : task.perRegion() ? regions : List.of(whole)) {
      task.apply(new Reading(subject.id(), time, 0, subject.items()), now, sight)
          .map(items -> wantsOutline ? items : withoutOutline(items))
          .ifPresent(items -> results.add(new Reading(subject.id(), time, 0, items)));
    }
    return results;
  }

  private static Items withoutOutline(Items items) {
    Map<String, Object> rest = new LinkedHashMap<>(items.map());
    rest.remove(Task.REGION);
    return new Items(rest);
  }
}
