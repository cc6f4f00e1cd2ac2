package dev.tendril.dpl.standing;

import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Holds every subject of the types that a plan reads, and tracks which have unsaved changes. */
final class WatchedSubjectStore {
  private final SubjectValueLayout layout;
  private final SubjectHashTable known = new SubjectHashTable();
  private final MemoryPrefetcher prefetch = new MemoryPrefetcher(known);
  private final Map<String, SubjectTypeSettings> traits = new HashMap<>();
  private List<WatchedSubject> unsaved = new ArrayList<>();
  private TypeCatalog catalog;
  private long extraBytes;

  WatchedSubjectStore(SubjectValueLayout layout, TypeCatalog catalog) {
    this.layout = layout;
    this.catalog = catalog;
  }

  TypeCatalog catalog() {
    return catalog;
  }

  void retype(TypeCatalog catalog) {
    this.catalog = catalog;
    traits.clear();
    for (WatchedSubject subject : known.all()) {
      long heard = subject.heard();
      subject.traits = traits(subject.id.type());
      subject.setHeard(heard);
    }
  }

  /** Whether any of the plan's types, or a subtype, sets a staleness limit ({@code fresh}). */
  boolean canGoStale() {
    return catalog.types().stream()
        .map(type -> traits(type.name()))
        .anyMatch(each -> each.sides() != 0 && each.fresh() != OutageAwareClock.NEVER);
  }

  /** Whether any of the plan's types is expected to keep reporting, so that its silence matters. */
  boolean canFallSilent() {
    return layout.plan.types().stream()
        .flatMap(type -> catalog.family(type).stream())
        .anyMatch(type -> traits(type.name()).reports());
  }

  SubjectTypeSettings traits(String type) {
    SubjectTypeSettings found = traits.get(type);
    if (found == null) {
      found = SubjectTypeSettings.of(type, layout, catalog);
      traits.put(type, found);
    }
    return found;
  }

  @Nullable WatchedSubject find(SubjectId id) {
    return known.get(id);
  }

  boolean isPresent(SubjectId id) {
    WatchedSubject subject = known.get(id);
    return subject != null && subject.present;
  }

  /** Returns the subject, creating it if needed; null if the plan does not read its type. */
  @Nullable WatchedSubject findOrAdd(SubjectId id) {
    SubjectTypeSettings its = traits(id.type());
    if (its.sides() == 0) {
      return null;
    }
    WatchedSubject subject = known.get(id);
    if (subject == null) {
      subject = new WatchedSubject(new SubjectId(its.type(), id.id()), its, layout.items.length);
      known.add(subject);
    } else if (!subject.present && !subject.id.type().equals(id.type())) {
      // A subscriber may have written her type in another letter case than it is stored in.
      subject.id = id;
    }
    return subject;
  }

  /** Drops a subject that has no reading and is no subscriber's own subject. */
  void release(WatchedSubject subject) {
    if (!subject.present && subject.bindings == null) {
      known.remove(subject);
    }
  }

  Collection<WatchedSubject> all() {
    return known.all();
  }

  @Nullable WatchedSubject findAny(Predicate<WatchedSubject> wanted) {
    return known.findAny(wanted);
  }

  /** The usual bytes of a subject, with its id, its timer and its entries in the indexes. */
  long bytesEach() {
    return (layout.sides == 1 ? 320 : 520) + 16L * layout.items.length;
  }

  /**
   * Estimates the size in memory, in bytes. Long values count as of their last {@link #measure}.
   */
  long footprint() {
    return count() * bytesEach() + extraBytes;
  }

  void measure(WatchedSubject subject) {
    extraBytes += subject.status.setExtraBytes(subject.extraBytes());
  }

  int count() {
    return known.size();
  }

  void prefetch(List<LifelogChange> changes, JoinIndex joinIndex) {
    prefetch.fetch(changes, joinIndex);
  }

  void changed(WatchedSubject subject) {
    if (!subject.unsaved) {
      subject.unsaved = true;
      unsaved.add(subject);
    }
  }

  List<WatchedSubject> takeUnsaved() {
    List<WatchedSubject> taken = unsaved;
    unsaved = new ArrayList<>();
    taken.forEach(subject -> subject.unsaved = false);
    return taken;
  }
}
