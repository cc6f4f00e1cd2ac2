package dev.tendril.history.state;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.LifelogChange;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps all subjects of the types that queries read, and brings them up to date with only what has
 * changed since the last query.
 */
public final class TypeStateCache {
  private static final long MOST_BYTES = 64 << 20;

  /** A type's subjects as of one change. It is changed only until it is put in the cache. */
  private static final class TypeSubjects {
    private final LifelogHead head;
    private final Map<SubjectId, StoredSubject> subjects = new LinkedHashMap<>();
    private long bytes;

    TypeSubjects(LifelogHead head) {
      this.head = head;
    }

    void put(StoredSubject subject) {
      StoredSubject replaced = subjects.put(subject.id(), subject);
      bytes += subject.footprint() - (replaced == null ? 0 : replaced.footprint());
    }

    Collection<StoredSubject> all() {
      return Collections.unmodifiableCollection(subjects.values());
    }

    StoredSubject getOrNew(SubjectId id) {
      StoredSubject subject = subjects.get(id);
      return subject == null ? StoredSubject.withoutReadings(0, id) : subject;
    }
  }

  private final long mostBytes;
  private final Cache<String, TypeSubjects> types;
  private final Cache<String, Boolean> tooLarge =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(10)).build();

  public TypeStateCache() {
    this(MOST_BYTES);
  }

  TypeStateCache(long mostBytes) {
    this.mostBytes = mostBytes;
    types =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(mostBytes)
            .<String, TypeSubjects>weigher((type, held) -> (int) held.bytes)
            .build();
  }

  /**
   * A type's subjects as of a snapshot, in no order. The keys of new subjects are not filled in.
   * Empty if the type is too large, or the snapshot is older than the cache.
   *
   * @param head the snapshot's position; {@code states} and {@code log} read the same snapshot
   */
  public Optional<Collection<StoredSubject>> subjects(
      String type, LifelogHead head, CurrentStates states, ChangeLogReader log) {
    TypeSubjects held = types.getIfPresent(type);
    if (tooLarge.getIfPresent(type) != null
        || (held != null && held.head.number() > head.number())) {
      return Optional.empty();
    }
    long since = -1;
    TypeSubjects next = new TypeSubjects(head);
    if (held != null && held.head.purges() == head.purges()) {
      since = held.head.number();
      if (since == head.number()) {
        return Optional.of(held.all());
      }
      next.subjects.putAll(held.subjects);
      next.bytes = held.bytes;
      for (LifelogChange change :
          log.entries(Math.max(since, head.saved()), head.number(), List.of(type))) {
        StateReplay.apply(change, next::getOrNew, next::put);
      }
    }
    // The replay skipped what is saved, which may be gone from the log. These rows make up for it.
    if (since < head.saved()) {
      for (StoredSubject subject : states.savedAfter(since, type)) {
        next.put(subject);
        if (next.bytes > mostBytes) {
          tooLarge.put(type, true);
          types.invalidate(type);
          return Optional.empty();
        }
      }
    }
    types.asMap().merge(type, next, (a, b) -> a.head.number() > b.head.number() ? a : b);
    return Optional.of(next.all());
  }
}
