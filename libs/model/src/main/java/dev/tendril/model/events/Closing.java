package dev.tendril.model.events;

import dev.tendril.model.SubjectId;
import org.jspecify.annotations.Nullable;

/**
 * The end of a request: its reception is complete once this many parts have reported.
 *
 * @param failure why the body broke off, if it did
 * @param execution to be queued when every part is stored
 */
public record Closing(int parts, @Nullable String failure, @Nullable Execution execution) {
  Closing without(SubjectId subject) {
    boolean hers =
        execution != null
            && (subject.equals(execution.self()) || subject.equals(execution.caller().subject()));
    return hers ? new Closing(parts, "Its subject has been purged.", null) : this;
  }
}
