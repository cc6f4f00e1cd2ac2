package dev.tendril.lifelog.subjects;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.history.state.CurrentStates.SubjectPage;
import dev.tendril.history.state.StoredSubject;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads subjects' current state (latest values). One whose readings are all erased has none. */
@Component
public final class CurrentStateRepository {
  /** A subject's state with its primary key, by which the readings table refers to it. */
  public record KeyedState(long key, SubjectState state) {}

  private final CurrentStates states;

  CurrentStateRepository(LifelogReader lifelog) {
    states = lifelog.states();
  }

  public Optional<KeyedState> of(SubjectAccessChecker.ResolvedSubject subject) {
    return states.find(subject.id()).flatMap(CurrentStateRepository::keyed);
  }

  /** The next subjects of the type and its subtypes, by type and id. */
  public SizeLimitedPage<KeyedState> after(
      @Nullable SubjectId last, String type, TypeCatalog catalog, int limit) {
    List<KeyedState> found = new ArrayList<>();
    for (String member : catalog.familyNames(type)) {
      int order = last == null ? 1 : member.compareToIgnoreCase(last.type());
      String after = last == null || order > 0 ? "" : last.id();
      while (order >= 0) {
        int room = limit - found.size();
        SubjectPage page = states.page(member, after, room);
        page.subjects().forEach(subject -> keyed(subject).ifPresent(found::add));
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

  private static Optional<KeyedState> keyed(StoredSubject subject) {
    return Optional.ofNullable(subject.state()).map(state -> new KeyedState(subject.key(), state));
  }
}
