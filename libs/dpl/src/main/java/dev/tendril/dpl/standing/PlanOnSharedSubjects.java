package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.TypeCatalog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs one plan on subjects that many plans share. It copies only the subjects that matter to it:
 * those that match one of its bindings (sets of parameter values), may do so, or are in doubt. On
 * these copies it gives the same notices and verdicts as if it had every subject.
 */
final class PlanOnSharedSubjects {
  final SinglePlanHost host;

  private final QueryEngineComponents parts;
  private final OutageAwareClock hub;
  private final WatchedSubjectStore originals;
  private final SilenceThresholds thresholds;

  /** Whether subjects that have no copy may matter, since a binding is new or the types changed. */
  private boolean searchDue;

  private int bindingsSeen;

  /** Until this time on the engine's clock, silence alone makes no further subject match. */
  private long unchangedUntil = NEVER;

  /** One silent subject, which is enough to keep every verdict from being clear. */
  private @Nullable WatchedSubject silentExample;

  /** No subject is silent until this wall-clock time. */
  private long trustedUntil = -NEVER;

  PlanOnSharedSubjects(SinglePlanHost host, WatchedSubjectStore originals) {
    this.host = host;
    this.originals = originals;
    parts = host.parts;
    hub = parts.hub;
    thresholds = new SilenceThresholds(parts.layout.plan);
  }

  boolean isUnused() {
    return bindings().isEmpty();
  }

  BoundQuery expect(@Nullable Object[] arguments) {
    int before = bindings().size();
    BoundQuery binding = parts.bindings.obtain(null, arguments);
    searchDue |= bindings().size() > before;
    return binding;
  }

  void start(String id, @Nullable Object[] arguments, List<EngineCheckpoint.Row> rows) {
    BoundQuery binding = expect(arguments);
    if (searchDue) {
      copyThoseThatMatter();
    }
    if (!bindings().contains(binding)) {
      host.watches.announceSuspension(id, parts.memory.refusal(), rows);
      return;
    }
    // Saved rows that no longer match need their subjects too, for the evidence of an exit.
    rows.stream()
        .flatMap(row -> row.subjects().stream())
        .map(originals::find)
        .filter(Objects::nonNull)
        .forEach(this::copyIfAbsent);
    host.start(id, parts.layout.plan, null, arguments, rows);
  }

  /** Follows a shared subject that has just taken in a reading of this time. */
  void reported(WatchedSubject original, long at) {
    WatchedSubject copy = parts.subjects.find(original.id);
    if (copy != null) {
      host.applier.catchUp(copy, at);
    }
    follow(original, copy, at);
  }

  /** Follows a shared subject that was corrected or removed, or whose agents have changed. */
  void restated(WatchedSubject original) {
    WatchedSubject copy = parts.subjects.find(original.id);
    if (copy != null && !original.inService()) {
      parts.rows.remove(copy, EpochMicros.toInstant(hub.now()));
    } else if (copy != null) {
      parts.rows.restated(copy);
    }
    follow(original, copy, original.time);
  }

  /** Follows the shared clock, which has just advanced. */
  void tick() {
    if (hub.healthy() >= unchangedUntil) {
      copyThoseThatMatter();
    }
    host.applier.fireTimers(false);
    host.applier.endStep();
  }

  void retype(TypeCatalog catalog) {
    host.applier.retype(catalog);
    copyThoseThatMatter();
    parts.join.retestAll(parts.subjects.all());
    host.applier.endStep();
    trustedUntil = -NEVER;
  }

  void settle() {
    if (bindings().size() < bindingsSeen) {
      parts.subjects.all().stream()
          .map(copy -> originals.find(copy.id))
          .filter(Objects::nonNull)
          .forEach(this::dropUnlessItMatters);
    }
    bindingsSeen = bindings().size();
    findSilentExample();
    host.settle();
  }

  private void follow(WatchedSubject original, @Nullable WatchedSubject known, long cause) {
    trustedUntil = Math.min(trustedUntil, trustedUntil(original));
    unchangedUntil = Math.min(unchangedUntil, thresholds.next(original, hub));
    boolean matters = matters(original);
    if (known != null || matters) {
      WatchedSubject copy = parts.updater.copy(original);
      parts.join.retest(copy, cause);
      host.applier.endStep();
      if (!matters && copy.matchCount == 0) {
        parts.updater.remove(copy);
      }
    }
  }

  private boolean matters(WatchedSubject original) {
    return parts.bindings.isOnSide(original, 0)
        && !isUnused()
        && (original == silentExample
            || original.hasHolds()
            || parts.statuses.lacksReadableValue(original)
            || possibleMatch(original) != null);
  }

  private @Nullable BoundQuery possibleMatch(WatchedSubject original) {
    List<BoundQuery> candidates = parts.ruleFinder.candidates(original);
    for (int i = 0; i < candidates.size(); i++) {
      if (parts.evidence.mayMatch(candidates.get(i), original)) {
        return candidates.get(i);
      }
    }
    return null;
  }

  /** Visits every shared subject. Gives up the widest bindings until the copies fit in memory. */
  private void copyThoseThatMatter() {
    searchDue = false;
    thresholds.bind(bindings());
    unchangedUntil = NEVER;
    List<WatchedSubject> wanted = new ArrayList<>();
    for (WatchedSubject original : originals.all()) {
      unchangedUntil = Math.min(unchangedUntil, thresholds.next(original, hub));
      if (matters(original) && parts.subjects.find(original.id) == null) {
        wanted.add(original);
      }
    }
    long bytesEach = parts.subjects.bytesEach() + EngineMemoryLimiter.ROW_BYTES;
    while (!wanted.isEmpty() && !parts.memory.hasRoomFor(wanted.size() * bytesEach)) {
      widest(wanted).forEach(host.watches::suspendForMemory);
      wanted.removeIf(original -> !matters(original));
    }
    wanted.forEach(parts.updater::copy);
  }

  /** The binding that most of these subjects may match; all bindings if they only cause doubt. */
  private List<BoundQuery> widest(List<WatchedSubject> wanted) {
    Map<BoundQuery, Long> counts =
        wanted.stream()
            .map(this::possibleMatch)
            .filter(Objects::nonNull)
            .collect(Collectors.groupingBy(it -> it, Collectors.counting()));
    return counts.isEmpty()
        ? List.copyOf(bindings())
        : List.of(Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey());
  }

  private void findSilentExample() {
    WatchedSubject former = silentExample;
    if (former != null && hub.now() <= trustedUntil(former)) {
      silentExample = null;
      dropUnlessItMatters(former);
    }
    if (silentExample == null && hub.now() > trustedUntil) {
      trustedUntil = NEVER;
      silentExample =
          originals.findAny(
              original -> {
                trustedUntil = Math.min(trustedUntil, trustedUntil(original));
                return hub.now() > trustedUntil;
              });
      if (silentExample != null) {
        copyIfAbsent(silentExample);
      }
    }
  }

  /** A subject whose readings an agent holds back always has a copy, which tracks its silence. */
  private long trustedUntil(WatchedSubject original) {
    return original.inService() && !original.hasHolds()
        ? parts.statuses.trustedUntil(original)
        : NEVER;
  }

  private void copyIfAbsent(WatchedSubject original) {
    if (parts.bindings.isOnSide(original, 0) && parts.subjects.find(original.id) == null) {
      parts.updater.copy(original);
    }
  }

  private void dropUnlessItMatters(WatchedSubject original) {
    WatchedSubject copy = parts.subjects.find(original.id);
    // A removed original may have a successor of the same id, whose copy this is.
    if (copy != null && original.present && copy.matchCount == 0 && !matters(original)) {
      parts.updater.remove(copy);
    }
  }

  private List<BoundQuery> bindings() {
    return parts.bindings.selfless();
  }
}
