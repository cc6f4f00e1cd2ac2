package dev.tendril.lifelog.subjects;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.history.state.CurrentStates.SubjectPage;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Lists current states a page at a time. A subject whose readings are all erased has none. */
@Component
final class CurrentStatePager {
  private final CurrentStates states;

  CurrentStatePager(LifelogReader lifelog) {
    states = lifelog.states();
  }

  /** The next subjects of the type and its subtypes, by type and id. */
  SizeLimitedPage<SubjectState> after(
      @Nullable SubjectId last, String type, TypeCatalog catalog, int limit) {
    List<SubjectState> found = new ArrayList<>();
    for (String member : catalog.familyNames(type)) {
      int order = last == null ? 1 : member.compareToIgnoreCase(last.type());
      String after = last == null || order > 0 ? "" : last.id();
      while (order >= 0) {
        int room = limit - found.size();
        SubjectPage page = states.page(member, after, room);
        CurrentStates.statesOf(page.subjects()).forEach(found::add);
        if (!page.full()) {
          break;
        }
        // Subjects without a state take up room in a page, so a full one may list too few.
        if (found.size() == limit || (page.subjects().size() < room && !found.isEmpty())) {
          return new SizeLimitedPage<>(found, true);
        }
        after = page.lastId();
      }
    }
    return new SizeLimitedPage<>(found, false);
  }
}
