package dev.tendril.view.maintenance;

import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.view.aggregation.CompiledViewQuery;
import dev.tendril.view.aggregation.ViewDeltaBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the readings that retention deletes, for a view that keeps them. Nothing can be recounted
 * here, so a purge removes a total only if all its readings were the purged subject's.
 */
final class ExpiredTotalsUpdater {
  private final ViewGroupRepository expired;
  private final Set<String> types;
  private final @Nullable ViewDeltaBuffer additions;

  /** With no query, as while the view has failed, it follows only purges. */
  ExpiredTotalsUpdater(ViewGroupRepository expired, @Nullable CompiledViewQuery query) {
    this.expired = expired;
    types = query == null ? Set.of() : Set.copyOf(query.types());
    additions =
        query == null ? null : new ViewDeltaBuffer(query, groups -> expired.apply(query, groups));
  }

  void apply(ChangeSet set) {
    for (LifelogChange change : set.entries()) {
      if (change instanceof LifelogChange.Purged purged) {
        flush();
        expired.dropOwn(purged.subject());
      } else if (additions != null
          && change instanceof LifelogChange.Revised revised
          && revised.expired()
          && revised.before() != null
          && types.contains(revised.subject().type())) {
        additions.add(revised.subject(), revised.time(), revised.before());
      }
    }
  }

  void flush() {
    if (additions != null) {
      additions.flush();
    }
  }
}
