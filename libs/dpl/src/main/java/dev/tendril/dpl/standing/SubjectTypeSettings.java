package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.TypeCatalog;
import java.util.BitSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * A subject type's settings as one plan needs them. Durations are in microseconds, or NEVER.
 *
 * @param sides a bit for each relation of the plan that includes this type
 * @param fresh the age at which a value is stale, and its rows turn unknown
 * @param trust the age up to which a value supports an all-clear: {@code fresh}, or a default
 * @param drift how many metres a stale subject may have moved
 * @param statics the case-folded names of the type's static properties, which never go stale
 * @param staticSlots which of the plan's items, by index, are static
 */
record SubjectTypeSettings(
    String type,
    int sides,
    long fresh,
    long trust,
    double drift,
    Set<String> statics,
    BitSet staticSlots) {

  static SubjectTypeSettings of(String type, SubjectValueLayout layout, TypeCatalog catalog) {
    int sides = 0;
    for (int side = 0; side < layout.relations; side++) {
      String wanted = layout.relation(side).type();
      if (wanted != null
          && (layout.isSelf(side) ? wanted.equalsIgnoreCase(type) : catalog.isA(type, wanted))) {
        sides |= 1 << side;
      }
    }
    Set<String> statics = catalog.staticProperties(type);
    BitSet staticSlots = new BitSet();
    for (int slot = 0; slot < layout.items.length; slot++) {
      staticSlots.set(slot, statics.contains(NameRules.fold(layout.items[slot])));
    }
    Optional<Long> fresh = catalog.fresh(type).map(TimeUnit.MICROSECONDS::convert);
    long byDefault = TimeUnit.MICROSECONDS.convert(StalenessSettings.DEFAULT_TRUST);
    long trust = catalog.neverStale(type) ? NEVER : fresh.orElse(byDefault);
    return new SubjectTypeSettings(
        type, sides, fresh.orElse(NEVER), trust, catalog.drift(type), statics, staticSlots);
  }

  /** Whether subjects are expected to keep reporting; false for {@code fresh: never}. */
  boolean reports() {
    return trust != NEVER;
  }

  boolean isSignOfLife(ItemValues reading) {
    return statics.isEmpty()
        || reading.map().keySet().stream().anyMatch(it -> !statics.contains(NameRules.fold(it)));
  }
}
