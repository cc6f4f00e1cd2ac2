package dev.tendril.agent.watchdogs;

import dev.tendril.agent.watchdogs.LastAlertStore.NotifiedRow;
import dev.tendril.dpl.standing.SavedRowState;
import dev.tendril.dpl.standing.SavedRowState.LastNotified;
import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.dpl.watching.WatchdogDefinition;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.Matches.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides which alerts this agent sends. An enter says that a row joined a query's result, and an
 * exit that it left. Several nodes may compute the same row, but only its owner sends alerts: the
 * agent that gets one subject's readings directly, and is up to date on the other subject. The
 * owner corrects the row's last notification if that is wrong, so ownership can move with no
 * protocol.
 */
final class AlertOwnershipFilter {
  /** The wait before a correction, since a peer's notification or update may be in transit. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  /** The longer wait before correcting the hub, to learn if a subject now reports there instead. */
  private static final Duration HUB_GRACE = Duration.ofSeconds(6);

  private final String self;
  private final SubjectStateTracker subjects;
  private final LastAlertStore notified;
  private final DelayedExitAlerts delayedExits;
  private final List<Match> emitted = new ArrayList<>();
  private boolean hubInReach;
  private boolean head;

  AlertOwnershipFilter(String self, SubjectStateTracker subjects, LastAlertStore notified) {
    this.self = self;
    this.subjects = subjects;
    this.notified = notified;
    delayedExits = new DelayedExitAlerts(subjects);
  }

  void setPartition(ReachableNodes surroundings) {
    hubInReach = surroundings.hubInReach();
    head = surroundings.head();
  }

  List<Match> takeEmitted() {
    List<Match> taken = List.copyOf(emitted);
    emitted.clear();
    return taken;
  }

  void onNotice(RunningSubscription watch, SubscriberNotice notice) {
    delayedExits.supersede(notice).ifPresent(exit -> emit(watch, exit));
    List<SubjectId> row = notice.subjects();
    NotifiedRow last = notified.on(notice.subscription(), row);
    if (notice.kind() == Kind.SUSPENDED) {
      emit(watch, notice);
    } else if (notice.row() != null) {
      if (notice.kind() != Kind.UPDATE ? owns(watch, row, last) : holds(watch, row)) {
        // If the subscriber was never sent an enter for this row, send the update as an enter.
        boolean first = notice.kind() == Kind.UPDATE && last.told() != LastNotified.ENTER;
        if (!hubInReach || !delayedExits.hold(watch, notice)) {
          emit(watch, first ? asEnter(notice) : notice);
        }
      }
    } else if (notice.kind() == Kind.UNKNOWN) {
      if (ownsSelf(watch)) {
        emit(watch, notice);
      }
    } else if (notice.reason() != Reason.FRESH && owesExit(last)) {
      // Skip the exit for a silent subscriber who reports again: reconcile() sends that one.
      emit(watch, notice);
    }
  }

  /** Sends the delayed exits that are due, unless their subscriptions have stopped. */
  void release(Function<String, @Nullable RunningSubscription> watches, Instant now) {
    for (SubscriberNotice exit : delayedExits.takeDue(now)) {
      RunningSubscription watch = watches.apply(exit.subscription());
      if (watch != null && watch.suspended == null) {
        emit(watch, exit);
      }
    }
  }

  void emit(RunningSubscription watch, SubscriberNotice notice) {
    WatchdogDefinition definition = watch.planned.meaning().definition();
    Match match = watch.disclosure.match(notice, 0, definition.version(), definition.catalog());
    notified.note(self, match);
    emitted.add(match);
  }

  /** Whether this agent sent the row's last notification, and has yet to send its exit. */
  boolean owesExit(NotifiedRow last) {
    return last.open() && last.node().equals(self);
  }

  /** Sends a correction for each row whose last notification has been wrong for a grace period. */
  void reconcile(RunningSubscription watch, Instant now) {
    Map<List<SubjectId>, NotifiedRow> byRow = notified.of(watch.planned.id());
    Set<List<SubjectId>> rows = new HashSet<>(watch.rows.keySet());
    rows.addAll(byRow.keySet());
    watch.mismatchSince.keySet().retainAll(rows);
    boolean restart = false;
    for (List<SubjectId> row : rows) {
      NotifiedRow last = byRow.getOrDefault(row, NotifiedRow.NONE);
      LastNotified told = watch.told(row);
      if (told == last.told()
          || delayedExits.has(watch.planned.id(), row)
          || !mayContradict(watch, row, last)) {
        watch.mismatchSince.remove(row);
        if (told == LastNotified.NOTHING && !last.open()) {
          notified.drop(watch.planned.id(), row);
        }
      } else if (overdue(watch, row, last, now)) {
        watch.mismatchSince.remove(row);
        if (row.isEmpty()) {
          reconcileSelf(watch, told, now);
        } else {
          watch.assumeTold(row, supposed(told, last), now);
          restart = true;
        }
      }
    }
    if (restart) {
      watch.start();
    }
  }

  /** Picks a "last sent" state that makes the restarted query send the row's actual state. */
  private static LastNotified supposed(LastNotified told, NotifiedRow last) {
    return switch (told) {
      case NOTHING -> last.told();
      case ENTER -> LastNotified.UNKNOWN;
      case UNKNOWN -> LastNotified.ENTER;
    };
  }

  private void reconcileSelf(RunningSubscription watch, LastNotified told, Instant now) {
    String id = watch.planned.id();
    SubjectId subject = Objects.requireNonNull(watch.planned.self());
    List<SubjectId> row = List.of(subject);
    TrackedSubject known = subjects.find(subject);
    if (told != LastNotified.NOTHING) {
      emit(watch, new SubscriberNotice(id, Kind.UNKNOWN, null, now, row, null, null));
    } else if (known != null && !notified.anyRowOpen(id)) {
      Instant heard = known.state.time();
      emit(watch, new SubscriberNotice(id, Kind.EXIT, Reason.FRESH, heard, row, null, null));
    }
  }

  /** Whether to correct the row's alert. Overruling another node needs as recent a reading. */
  private boolean mayContradict(RunningSubscription watch, List<SubjectId> row, NotifiedRow last) {
    SubjectId own = watch.planned.self();
    if (row.isEmpty()) {
      return own != null
          && ownsSelf(watch)
          && (last.node().equals(self) || last.equals(NotifiedRow.NONE) || heardSince(own, last));
    }
    SavedRowState state = watch.rows.get(row);
    boolean leaving = state != null && state.phase() == SavedRowState.Phase.LEFT;
    return !(leaving && state != null && state.told() != LastNotified.NOTHING)
        && owns(watch, row, last)
        && (last.node().equals(self) || row.stream().anyMatch(id -> heardSince(id, last)));
  }

  private boolean overdue(
      RunningSubscription watch, List<SubjectId> row, NotifiedRow last, Instant now) {
    boolean hubWarned =
        last.told() == LastNotified.ENTER
            && last.node().equals(Matches.HUB)
            && !row.stream().allMatch(id -> heardSince(id, last));
    Instant since = watch.mismatchSince.computeIfAbsent(row, first -> now);
    return Duration.between(since, now).abs().compareTo(hubWarned ? HUB_GRACE : GRACE) >= 0;
  }

  private boolean heardSince(SubjectId id, NotifiedRow last) {
    TrackedSubject subject = subjects.find(id);
    return subject != null && !subject.state.time().isBefore(last.time());
  }

  /**
   * Whether this agent sends the row's alerts. It still ends an alert that it raised, even if a
   * subject now reports to the hub.
   */
  private boolean owns(RunningSubscription watch, List<SubjectId> row, NotifiedRow last) {
    return holds(watch, row)
        || (owesExit(last)
            && hubInReach
            && row.stream().allMatch(this::current)
            && row.stream().anyMatch(subjects::atHub));
  }

  private boolean holds(RunningSubscription watch, List<SubjectId> row) {
    if (row.size() != watch.planned.plan().relations().size()) {
      return false;
    }
    TrackedSubject anchor = subjects.find(row.get(watch.planned.anchor()));
    return anchor != null
        && subjects.here(anchor)
        && row.stream().allMatch(id -> current(id) && !subjects.atHub(id));
  }

  private boolean ownsSelf(RunningSubscription watch) {
    TrackedSubject subject = subjects.find(watch.planned.self());
    if (subject == null) {
      return head && !hubInReach;
    }
    return subjects.here(subject)
        || (subject.atHub()
            && hubInReach
            && owesExit(notified.on(watch.planned.id(), LastAlertStore.SELF)));
  }

  private boolean current(SubjectId id) {
    TrackedSubject subject = subjects.find(id);
    return subject != null && subject.current;
  }

  private static SubscriberNotice asEnter(SubscriberNotice update) {
    String id = update.subscription();
    return new SubscriberNotice(
        id, Kind.ENTER, null, update.time(), update.subjects(), update.row(), null);
  }
}
