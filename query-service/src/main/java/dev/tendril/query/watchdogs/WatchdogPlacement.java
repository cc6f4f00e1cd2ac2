package dev.tendril.query.watchdogs;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.SharedSubjectItems;
import dev.tendril.model.NameRules;
import java.util.Optional;

/** Names the engine (a leased copy of subjects) on which a watchdog (standing query) runs. */
final class WatchdogPlacement {
  private static final String SHARED = "type/";

  private WatchdogPlacement() {}

  /** The engine that a type's queries share, if it can run this one. */
  static Optional<String> sharedEngine(QueryPlan plan) {
    return SharedSubjectItems.typeServing(plan).map(type -> SHARED + NameRules.fold(type));
  }

  /** A name that no earlier engine had, for one that runs this watchdog alone. */
  static String ownEngine(String watchdog, long changeNumber) {
    return watchdog + "/" + changeNumber;
  }

  static boolean isShared(String engine) {
    return engine.startsWith(SHARED);
  }
}
