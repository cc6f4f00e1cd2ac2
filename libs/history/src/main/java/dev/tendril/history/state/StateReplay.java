package dev.tendril.history.state;

import dev.tendril.model.SubjectId;
import dev.tendril.model.events.LifelogChange;
import java.util.Map;

/** Applies logged changes to subjects. The writer and all readers use it, so they agree. */
public final class StateReplay {
  private StateReplay() {}

  /** Updates the subjects in the map that the change concerns. */
  public static void apply(LifelogChange change, Map<SubjectId, StoredSubject> subjects) {
    if (change instanceof LifelogChange.CustodyChanged changed) {
      subjects.computeIfPresent(
          changed.subject(), (id, subject) -> subject.withCustody(changed.custody()));
    }
  }
}
