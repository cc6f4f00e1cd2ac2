package dev.tendril.agent.watchdogs;

import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Chooses the subjects and properties for which the hub may have newer values than this agent. */
record StaleSubjectFinder(SiteSubscriptionPlans plans, SubjectStateTracker subjects) {
  private static final Duration LATELY = Duration.ofMinutes(5);
  private static final Duration QUIET = Duration.ofSeconds(2);

  /**
   * The subjects that may now report to the hub, each with the time of its newest reading here.
   *
   * @param owed the subjects of the alerts that this agent raised and has not yet ended
   */
  Map<SubjectId, Instant> missed(Set<SubjectId> owed, Instant now, boolean longQuietToo) {
    Map<SubjectId, Instant> missed = new HashMap<>();
    TypeCatalog catalog = plans.rules().catalog();
    List<PlannedSubscription> distinct = onePerQuery();
    for (TrackedSubject subject : subjects.all()) {
      String type = subject.id().type();
      // Start asking halfway through the freshness period, before the subject counts as silent.
      Duration trust = catalog.fresh(type).orElse(StalenessSettings.DEFAULT_TRUST);
      Duration quiet = Duration.between(subject.state.received(), now);
      boolean overdue = subjects.here(subject) && quiet.compareTo(trust.dividedBy(2)) >= 0;
      if ((overdue || subject.atHub())
          && (longQuietToo || quiet.compareTo(trust.plus(LATELY)) < 0)
          && distinct.stream().anyMatch(planned -> planned.reads(type))) {
        missed.put(subject.id(), subject.state.time());
      }
    }
    // Check subjects with their own API key (phones) sooner: all-clears wait for this check.
    Predicate<SubjectId> read = plans.read();
    for (ApiCaller key : plans.rules().charter().keys().values()) {
      SubjectId id = key.subject();
      if (id == null || !read.test(id)) {
        continue;
      }
      TrackedSubject subject = subjects.find(id);
      if (subject == null || subject.atHub()) {
        if (owed.contains(id)) {
          missed.put(id, subject == null ? Instant.EPOCH : subject.state.time());
        }
      } else if (subjects.here(subject)) {
        Duration quiet = Duration.between(subject.state.received(), now);
        if (quiet.compareTo(QUIET) >= 0
            && (longQuietToo || owed.contains(id) || quiet.compareTo(LATELY) < 0)) {
          missed.put(id, subject.state.time());
        }
      }
    }
    return missed;
  }

  /**
   * The properties that a query's condition reads but that a subject's newest reading lacked, each
   * with the time of the value known here.
   */
  Map<SubjectId, Map<String, Instant>> unsentItems(boolean checkedToo) {
    Map<SubjectId, Map<String, Instant>> unsent = new HashMap<>();
    BiConsumer<PlannedSubscription, TrackedSubject> add =
        (planned, subject) -> {
          SubjectState state = subject.state;
          for (String item : planned.conditionItems(subject.id())) {
            String spelling = state.values().spelling(item);
            Instant time = spelling == null ? Instant.EPOCH : state.timeOf(spelling);
            if (time.isBefore(state.time())
                && (checkedToo || !subject.checkedAtHub.contains(item))) {
              unsent.computeIfAbsent(subject.id(), first -> new HashMap<>()).put(item, time);
            }
          }
        };
    List<TrackedSubject> own = subjects.all().stream().filter(subjects::here).toList();
    onePerQuery().forEach(planned -> own.forEach(subject -> add.accept(planned, subject)));
    for (PlannedSubscription planned : plans.fit()) {
      TrackedSubject self = subjects.find(planned.self());
      if (self != null && subjects.here(self)) {
        add.accept(planned, self);
      }
    }
    return unsent;
  }

  /** One subscription for each distinct query. */
  private List<PlannedSubscription> onePerQuery() {
    Map<WatchdogTarget, PlannedSubscription> byTarget = new HashMap<>();
    plans.fit().forEach(planned -> byTarget.putIfAbsent(planned.target(), planned));
    return List.copyOf(byTarget.values());
  }
}
