package dev.tendril.query.watchdogs;

import static java.util.Collections.disjoint;

import com.google.common.collect.Maps;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.dpl.watching.NotificationRedactor;
import dev.tendril.dpl.watching.RunningWatchdog;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubscriptionWatchStatus.State;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.Verdict;
import dev.tendril.model.VerdictUpdate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tracks and serializes the verdicts (a subscription's clear, warning or unknown) that changed. */
final class VerdictChangeTracker {
  /** A warning with more rows is sent once per PAUSE, so that n new matches do not send n² rows. */
  private static final int FEW_ROWS = 50;

  private static final Duration PAUSE = Duration.ofSeconds(1);

  /** Limits a verdict's JSON so that it fits in a broker message. */
  private static final int MOST_CHARACTERS = 500_000;

  private static final Verdict SUSPENDED =
      Verdict.unknown(Verdict.ReasonCode.INACTIVE, "Nothing is being watched.");

  private record LastWarning(Instant stated, int rows, Set<SubjectId> subjects) {}

  private final Clock clock;
  private final Map<String, LastWarning> warnings = new HashMap<>();
  private final Set<String> due = new HashSet<>();

  /** Changed warnings delayed by the rate limit. Keeping a warning slightly longer is safe. */
  private final Set<String> paused = new HashSet<>();

  VerdictChangeTracker(Clock clock) {
    this.clock = clock;
  }

  void changed(String subscription) {
    LastWarning last = warnings.get(subscription);
    (last != null && last.rows() > FEW_ROWS ? paused : due).add(subscription);
  }

  /** Records that an existing match has new values, while the set of matches is the same. */
  void updated(String subscription) {
    (warnings.containsKey(subscription) ? paused : due).add(subscription);
  }

  /** Makes the warnings that name these subjects due now, since they may hold erased values. */
  void revised(Set<SubjectId> subjects) {
    if (!subjects.isEmpty()) {
      due.addAll(
          Maps.filterValues(warnings, last -> !disjoint(subjects, last.subjects())).keySet());
    }
  }

  void forget(String subscription) {
    warnings.remove(subscription);
    due.remove(subscription);
    paused.remove(subscription);
  }

  /** Makes the delayed warnings due once PAUSE has passed since they were last sent. */
  void endPauses() {
    Instant lately = clock.instant().minus(PAUSE);
    for (String subscription : paused) {
      LastWarning last = warnings.get(subscription);
      if (last == null || last.stated().isBefore(lately)) {
        due.add(subscription);
      }
    }
  }

  int due() {
    return due.size();
  }

  /** Returns the verdicts that are due to be sent, each with its subscription's next revision. */
  List<VerdictUpdate> takeDue(
      Map<String, WatchedSubscription> watches, WatchdogStateWriter.CommitContext context) {
    List<VerdictUpdate> stated = new ArrayList<>();
    for (String subscription : due) {
      WatchedSubscription watch = Objects.requireNonNull(watches.get(subscription));
      RunningWatchdog run = context.run(watch);
      List<String> types = run == null ? List.of() : types(run.plan());
      List<String> items = run == null ? List.of() : items(run.plan());
      Map<String, String> realNames = new HashMap<>();
      String verdict = text(watch, run == null ? null : run.engine(), context.catalog(), realNames);
      stated.add(
          new VerdictUpdate(
              subscription, ++watch.verdictRevision, verdict, realNames, types, items));
      paused.remove(subscription);
    }
    due.clear();
    return stated;
  }

  private String text(
      WatchedSubscription watch,
      @Nullable StandingQueryEngine engine,
      TypeCatalog catalog,
      Map<String, String> realNames) {
    warnings.remove(watch.subscription);
    if (engine == null || watch.state != State.ACTIVE) {
      return JsonMappers.TEXT.writeValueAsString(SUSPENDED);
    }
    NotificationRedactor redactor = watch.redactor();
    Map<SubjectId, String> names = new HashMap<>();
    Verdict verdict =
        engine.verdict(
            watch.subscription,
            subject -> names.computeIfAbsent(subject, unnamed -> redactor.name(unnamed, catalog)));
    if (verdict.state() == Verdict.State.WARNING) {
      warnings.put(
          watch.subscription,
          new LastWarning(clock.instant(), verdict.rows().size(), names.keySet()));
    }
    String text = JsonMappers.TEXT.writeValueAsString(verdict);
    while (text.length() > MOST_CHARACTERS && verdict.rows().size() > 1) {
      verdict = verdict.limitedTo(verdict.rows().size() / 2);
      text = JsonMappers.TEXT.writeValueAsString(verdict);
    }
    Set<String> listed = new HashSet<>();
    verdict.rows().forEach(row -> listed.addAll(row.subjects()));
    names.forEach(
        (subject, name) -> {
          if (listed.contains(name) && !name.equals(subject.toString())) {
            realNames.put(name, subject.toString());
          }
        });
    return text;
  }

  private static List<String> types(QueryPlan plan) {
    List<String> others =
        plan.relations().stream()
            .filter(relation -> !relation.self())
            .map(PlanRelation::type)
            .filter(Objects::nonNull)
            .toList();
    return others.isEmpty() ? List.copyOf(plan.types()) : others;
  }

  private static List<String> items(QueryPlan plan) {
    return plan.relations().stream()
        .flatMap(relation -> relation.items().stream())
        .map(NameRules::fold)
        .distinct()
        .toList();
  }
}
