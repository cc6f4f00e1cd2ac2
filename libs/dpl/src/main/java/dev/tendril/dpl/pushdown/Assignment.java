package dev.tendril.dpl.pushdown;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the hub asks of one agent. It replaces the one before.
 *
 * @param sources those of which the agent may hold back what no task wants
 */
public record Assignment(List<Holdable> sources, List<Task> tasks, List<Upload> uploads) {
  /** A source, with the {@code fresh} of its type. */
  public record Holdable(String name, @Nullable Duration fresh) {}

  public Assignment with(List<Upload> others) {
    return new Assignment(sources, tasks, others);
  }
}
