package dev.tendril.lifelog.journal;

import com.google.common.collect.Iterables;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.history.state.StateReplay;
import dev.tendril.history.state.StoredSubject;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.memory.HeapAllotment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Holds subjects' current state for the writer. The table of subjects is saved behind the change
 * log, which has all that is needed to catch up, so the cache may be emptied between transactions.
 * Ids passed in must use the stored spelling of their type.
 */
public final class SubjectWriteCache {
  /**
   * About how many bytes of state stay in memory. Twice as many may be there for a time, and what
   * one transaction loads.
   */
  private static final long MEMORY = HeapAllotment.OF_JVM.cacheSize(32 << 20);

  private static final long MOST_LOADED_AT_ONCE = 32 << 20;

  private final SubjectTableWriter table;
  private final CurrentStates states;
  private final ChangeLogReader log;

  /** In the order of last use. Nothing leaves while a transaction is open. */
  private final Map<SubjectId, CachedSubject> cache = new LinkedHashMap<>(1_024, 0.75f, true);

  /** The subjects that the open transaction changed in a way that a replay cannot repeat. */
  private final Set<SubjectId> restated = new HashSet<>();

  private boolean deleted;

  /** At most how many bytes the cache has grown by since it was last trimmed. */
  private long growth;

  SubjectWriteCache(JdbcClient db, CurrentStates states, ChangeLogReader log) {
    this.table = new SubjectTableWriter(db);
    this.states = states;
    this.log = log;
  }

  public Optional<CachedSubject> find(SubjectId id) {
    if (!cache.containsKey(id)) {
      states.find(id).ifPresent(this::hold);
    }
    return Optional.ofNullable(cache.get(id));
  }

  /**
   * Returns a map that includes these subjects, inserting those that are new. If their states are
   * too large to load in one transaction, it lacks some, but never the first that exists.
   */
  public Map<SubjectId, CachedSubject> getOrCreate(Set<SubjectId> ids) {
    List<SubjectId> missing = new ArrayList<>();
    for (SubjectId id : ids) {
      if (cache.get(id) == null) {
        missing.add(id);
      }
    }
    long loaded = 0;
    for (StoredSubject subject : states.findEach(missing)) {
      loaded += subject.footprint();
      if (loaded > MOST_LOADED_AT_ONCE) {
        return cache;
      }
      hold(subject);
    }
    missing.removeIf(cache::containsKey);
    if (!missing.isEmpty()) {
      table.insert(missing).forEach(this::hold);
    }
    return cache;
  }

  /**
   * Replaces a state, in a transaction that logs a change. It is not cheap: all unsaved state is
   * then saved.
   */
  public void setState(CachedSubject subject, @Nullable SubjectState state) {
    subject.replace(subject.current().withState(state));
    restated.add(subject.id());
    grew(subject.current().footprint());
  }

  /** Deletes the subject's row, and with it its corrections and erasures. */
  public void delete(CachedSubject subject) {
    table.delete(subject.key());
    cache.remove(subject.id());
    deleted = true;
    restated.add(subject.id());
  }

  /** Applies a change that the open transaction logs. */
  void apply(LifelogChange change) {
    StateReplay.apply(change, this::heldOrCreated, this::replace);
  }

  /** Applies what other instances have logged since this one's last commit. */
  void catchUp(LifelogHead known, LifelogHead head) {
    if (known.number() < head.saved()) {
      invalidate();
      return;
    }
    for (ChangeSet set : log.between(known.number(), head.number())) {
      set.entries().forEach(change -> StateReplay.apply(change, this::held, this::replace));
      grew(set.footprint());
    }
  }

  boolean hasDeleted() {
    return deleted;
  }

  boolean hasRestated() {
    return !restated.isEmpty();
  }

  /**
   * Saves every subject that has changed since {@code head.saved()}, through whichever instance.
   *
   * @param open what the open transaction logs
   * @param number the last change that the table then reflects
   */
  void save(LifelogHead head, ChangeSet open, long number) {
    Set<SubjectId> unsaved = new HashSet<>(restated);
    for (ChangeSet set :
        Iterables.concat(log.between(head.saved(), head.number()), List.of(open))) {
      set.entries().forEach(change -> unsaved.addAll(StateReplay.subjectsOf(change)));
    }
    List<StoredSubject> held = new ArrayList<>();
    List<SubjectId> others = new ArrayList<>();
    for (SubjectId id : unsaved) {
      StoredSubject subject = held(id);
      if (subject == null) {
        others.add(id);
      } else {
        held.add(subject);
      }
    }
    table.update(Iterables.concat(held, states.findEach(others)), number);
    restated.clear();
    deleted = false;
  }

  void grew(long bytes) {
    growth += bytes;
  }

  /** Evicts the subjects used longest ago, if there may be too many. Call between transactions. */
  void trim() {
    if (growth > MEMORY) {
      growth = 0;
      long bytes = cache.values().stream().mapToLong(held -> held.current().footprint()).sum();
      for (Iterator<CachedSubject> oldest = cache.values().iterator(); bytes > MEMORY; ) {
        bytes -= oldest.next().current().footprint();
        oldest.remove();
      }
    }
  }

  void invalidate() {
    cache.clear();
    restated.clear();
    deleted = false;
    growth = 0;
  }

  private void hold(StoredSubject subject) {
    cache.put(subject.id(), new CachedSubject(subject));
    grew(subject.footprint());
  }

  private @Nullable StoredSubject held(SubjectId id) {
    CachedSubject subject = cache.get(id);
    return subject == null ? null : subject.current();
  }

  private StoredSubject heldOrCreated(SubjectId id) {
    StoredSubject held = held(id);
    return held != null ? held : Objects.requireNonNull(getOrCreate(Set.of(id)).get(id)).current();
  }

  private void replace(StoredSubject next) {
    Objects.requireNonNull(cache.get(next.id())).replace(next);
  }
}
