package dev.tendril.xpath.tree;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** For each type, a time in microseconds: a subject that has been silent since then is stale. */
public record StalenessCutoffs(Map<String, Long> before) {
  public static final StalenessCutoffs NONE = new StalenessCutoffs(Map.of());

  /** Computes the cutoffs at {@code now} for a type and its subtypes. */
  public static StalenessCutoffs at(Instant now, String type, TypeCatalog catalog) {
    Map<String, Long> before = new HashMap<>();
    for (SubjectType member : catalog.family(type)) {
      String name = member.name();
      catalog.fresh(name).ifPresent(fresh -> before.put(name, EpochMicros.of(now.minus(fresh))));
    }
    return new StalenessCutoffs(before);
  }

  public boolean isStale(SubjectLeaf subject) {
    Long limit = before.get(subject.key().type());
    return limit != null && (subject.neverHeard() || subject.time() < limit);
  }
}
