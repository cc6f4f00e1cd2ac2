package dev.tendril.agent.watchdogs;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.tendril.agent.site.CompiledSiteCharter;
import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SiteSubjectFacts;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.Verdict;
import dev.tendril.model.events.LifelogChange;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The in-memory state of this agent's standing queries. It is reloaded after a rollback. */
final class AgentWatchdogState {
  final SubjectStateTracker subjects;
  final LastAlertStore notified;
  final AlertOwnershipFilter ownership;
  final RecentReadingStore history = new RecentReadingStore();
  final AlertValueUsageLog usedValues;
  final WatchdogEngineRegistry engines;
  final SubjectMemoryBudget memory;

  /** By query, whether any subject lacks a value that it needs. Cleared by each {@link #tick}. */
  private final Map<WatchdogTarget, Boolean> lacking = new HashMap<>();

  /** The time at which the current operation began, set by the caller before each one. */
  Instant now;

  private final SqliteTransaction sql;
  private ReachableNodes partition = ReachableNodes.ALONE;
  private @Nullable SiteSubscriptionPlans plans;
  private @Nullable EvaluatedReadingMarker marker;

  AgentWatchdogState(String self, long bytes, Instant now, SqliteTransaction sql) {
    this.sql = sql;
    this.now = now;
    subjects = new SubjectStateTracker(self, now, sql);
    notified = new LastAlertStore(sql);
    usedValues = new AlertValueUsageLog(now, sql);
    ownership = new AlertOwnershipFilter(self, subjects, notified);
    engines = new WatchdogEngineRegistry(subjects, notified, ownership, history);
    memory = new SubjectMemoryBudget(bytes);
  }

  void run(SiteSubscriptionPlans wanted) {
    plans = wanted;
    marker = null;
    subjects.share(wanted.forwarded());
    history.keepFor(wanted.windows());
    SiteSubjectFacts facts = wanted.rules().charter().facts();
    if (facts != null) {
      engines.apply(subjects.amend(facts.notes()), now);
    }
    engines.run(wanted, now, sql);
    lacking.clear();
  }

  void erase(BiPredicate<SubjectId, Instant> erased) {
    apply(history.erase(erased, sql));
    apply(subjects.erase(erased));
    subjects.save(sql);
    lacking.clear();
  }

  void setPartition(ReachableNodes next) {
    subjects.markUnreachable(Sets.difference(partition.peers(), next.peers()));
    if (!partition.peers().containsAll(next.peers())) {
      subjects.resend(true);
    }
    ownership.setPartition(next);
    partition = next;
    marker = null;
  }

  /** Evaluates the readings, and tags each with the subscriptions that it was evaluated for. */
  List<Reading> evaluate(ReadingSource source, List<Reading> readings, CompiledSiteCharter rules) {
    String type = rules.catalog().storedName(source.type());
    List<LifelogChange> changes = new ArrayList<>(readings.size());
    boolean wasFull = memory.full();
    for (Reading reading : readings) {
      SubjectId subject = new SubjectId(type, reading.subject());
      ItemValues values = rules.filtered(source.name(), reading, now).orElse(null);
      if (values != null && (subjects.find(subject) != null || memory.reserve(values, engines))) {
        var added = new LifelogChange.Added(subject, source.name(), reading.time(), now, values);
        changes.addAll(subjects.applyReading(added));
      }
    }
    if (subjects.hasNewcomers()) {
      lacking.clear();
      marker = null;
    }
    apply(changes);
    subjects.save(sql);
    if (memory.full()) {
      if (!wasFull) {
        engines.running().forEach(watch -> engines.verdictChanged(watch.planned.id()));
      }
      return readings;
    }
    EvaluatedReadingMarker marks = marker();
    return readings.stream()
        .map(it -> marks.marked(it, new SubjectId(type, it.subject())))
        .toList();
  }

  void apply(List<? extends LifelogChange> changes) {
    for (LifelogChange change : changes) {
      if (change instanceof LifelogChange.Added reading) {
        history.add(reading, sql);
      } else {
        marker = null;
      }
    }
    engines.apply(changes, now);
    ownership.release(engines::watch, now);
  }

  void tick(Duration elapsed) {
    engines.apply(List.of(new LifelogChange.Ticked(now, elapsed, Set.of())), now);
    ownership.release(engines::watch, now);
    engines.running().forEach(watch -> ownership.reconcile(watch, now));
    lacking.clear();
    marker = null;
  }

  /** Evicts unneeded subjects and history, and resends states that a peer may have missed. */
  void cleanUp() {
    history.trim(now, sql);
    usedValues.trim(partition.hubInReach(), now);
    subjects.resend(false);
    memory.measure(subjects, engines);
    if (plans != null) {
      Set<SubjectId> standing = openRowSubjects();
      // Evict peers' subjects that no join needs: a slow peer may have resent a deleted one.
      Predicate<SubjectId> travels = plans.forwarded();
      Predicate<TrackedSubject> spare = subject -> !subject.local && !travels.test(subject.id());
      if (memory.full()) {
        spare = spare.or(SubjectMemoryBudget.evictable(plans));
      }
      forget(spare.and(it -> !standing.contains(it.id())));
      memory.measure(subjects, engines);
    }
  }

  void purge(Predicate<SubjectId> purged) {
    forget(subject -> purged.test(subject.id()));
    notified.dropAll((subscription, row) -> row.stream().anyMatch(purged));
    usedValues.purge(purged);
  }

  private void forget(Predicate<TrackedSubject> test) {
    List<TrackedSubject> gone = subjects.all().stream().filter(test).toList();
    engines.apply(gone.stream().map(it -> new LifelogChange.Purged(it.id())).toList(), now);
    gone.forEach(subject -> subjects.forget(subject, sql));
    gone.forEach(subject -> history.forget(subject.id(), sql));
  }

  Map<SubjectId, Instant> missed(boolean longQuietToo) {
    return plans == null
        ? Map.of()
        : new StaleSubjectFinder(plans, subjects).missed(openRowSubjects(), now, longQuietToo);
  }

  Map<SubjectId, Map<String, Instant>> unsentItems(boolean checkedToo) {
    return plans == null
        ? Map.of()
        : new StaleSubjectFinder(plans, subjects).unsentItems(checkedToo);
  }

  void complete(Map<SubjectId, Map<String, Instant>> asked, List<SubjectState> answer) {
    for (SubjectState newer : answer) {
      apply(subjects.complete(newer, asked.getOrDefault(newer.subject(), Map.of()).keySet()));
      subjects.save(sql);
      lacking.clear();
    }
  }

  AgentWatchdogRunner.Summary summary() {
    Set<String> types = Set.copyOf(subjects.published());
    Set<String> running = engines.running().stream().map(it -> it.planned.id()).collect(toSet());
    return new AgentWatchdogRunner.Summary(
        types, running, engines.watchdogs(), subjects.all().size(), memory.full());
  }

  LocalSubscriptionStatus outlook(String subscription) {
    RunningSubscription watch = engines.watch(subscription);
    return watch == null
        ? LocalSubscriptionStatus.BLANK
        : LocalSubscriptionStatus.of(watch, subjects, notified, partition);
  }

  /** This agent's result for the subscription; with real subject ids if {@code realNames}. */
  SingleAgentVerdict verdict(String subscription, boolean realNames) {
    RunningSubscription watch = engines.watch(subscription);
    if (watch == null) {
      return SingleAgentVerdict.STALLED;
    }
    SingleAgentVerdict part = verdictOf(watch, realNames);
    return memory.full() ? part.stalled() : part;
  }

  private SingleAgentVerdict verdictOf(RunningSubscription watch, boolean realNames) {
    PlannedSubscription planned = watch.planned;
    if (watch.suspended != null) {
      return SingleAgentVerdict.of(Verdict.unknown(Verdict.ReasonCode.INACTIVE, watch.suspended));
    }

    boolean lacks = lacking.computeIfAbsent(planned.target(), first -> anyLacksValue(planned));
    Function<SubjectId, String> shownAs =
        id -> realNames ? id.toString() : watch.disclosure.name(id, planned.catalog());
    return SingleAgentVerdict.of(watch, subjects, lacks, shownAs);
  }

  private boolean anyLacksValue(PlannedSubscription planned) {
    return subjects.all().stream()
        .filter(it -> planned.reads(it.id().type()))
        .anyMatch(
            it -> planned.lacksValue(it.state) || (subjects.here(it) && planned.awaitsHub(it)));
  }

  /** The subjects of the alerts that this agent has raised and not yet ended. */
  private Set<SubjectId> openRowSubjects() {
    Set<SubjectId> owed = new HashSet<>();
    for (RunningSubscription watch : engines.running()) {
      for (var entry : notified.of(watch.planned.id()).entrySet()) {
        List<SubjectId> row = entry.getKey();
        if (ownership.owesExit(entry.getValue())) {
          owed.addAll(row.isEmpty() ? Stream.ofNullable(watch.planned.self()).toList() : row);
        }
      }
    }
    return owed;
  }

  private EvaluatedReadingMarker marker() {
    if (marker == null) {
      marker = new EvaluatedReadingMarker(engines.running(), partition.covered(), subjects);
    }
    return marker;
  }
}
