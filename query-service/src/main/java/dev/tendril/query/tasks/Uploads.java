package dev.tendril.query.tasks;

import dev.tendril.dpl.pushdown.Upload;
import dev.tendril.model.Caller;
import java.util.List;

/** Queries over {@code READING} for agents to run. They travel with the planner's tasks. */
@FunctionalInterface
public interface Uploads {
  /** It is called once a second for each connected agent. */
  List<Upload> of(Caller agent);
}
