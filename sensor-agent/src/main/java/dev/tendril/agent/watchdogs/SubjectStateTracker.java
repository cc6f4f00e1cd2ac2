package dev.tendril.agent.watchdogs;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.agent.watchdogs.SubjectGossipMessage.StateWithHome;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.SiteSubjectFacts.SubjectFacts;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.SmileMessageCodec;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The current state of the subjects that report to this agent, and of those from other nodes that
 * its watchdogs need. A subject's home is the node that received its newest reading. Methods that
 * update state return the changes to apply to the query engines.
 */
final class SubjectStateTracker {
  static final String TABLE =
      "CREATE TABLE subjects (name TEXT PRIMARY KEY, home TEXT NOT NULL, state BLOB NOT NULL);";

  /** Keeps each message to the peers small, however many updates are queued. */
  private static final int MOST_PER_MESSAGE = 500;

  private final String self;
  private final Map<SubjectId, TrackedSubject> known = new HashMap<>();
  private final Set<TrackedSubject> unsaved = new HashSet<>();
  private final Set<TrackedSubject> unsent = new LinkedHashSet<>();
  private final Queue<LifelogChange.Added> unsentReadings = new ArrayDeque<>();
  private final Set<String> published = new HashSet<>();

  /** The earlier states of the subjects that the current transaction has updated. */
  private Map<SubjectId, SubjectState> replaced = new HashMap<>();

  private Predicate<SubjectId> needed = subject -> false;
  private @Nullable Map<SubjectId, SubjectFacts> notes;

  SubjectStateTracker(String self, Instant now, SqliteTransaction sql) {
    this.self = self;
    for (TrackedSubject subject :
        sql.list("SELECT state, home FROM subjects", SubjectStateTracker::read)) {
      if (subject.state.received().isAfter(now)) {
        // The clock was set back. A state dated in the future would override every new reading.
        Duration skew = Duration.between(subject.state.received(), now);
        subject.state = SubjectGossipMessage.shifted(subject.state, skew);
        unsaved.add(subject);
      }
      known.put(subject.id(), subject);
      if (subject.home.equals(self)) {
        adopt(subject);
      }
    }
  }

  @Nullable TrackedSubject find(@Nullable SubjectId id) {
    return id == null ? null : known.get(id);
  }

  boolean atHub(SubjectId id) {
    TrackedSubject subject = known.get(id);
    return subject != null && subject.atHub();
  }

  Collection<TrackedSubject> all() {
    return known.values();
  }

  /** The types of the subjects that have reported here. */
  Set<String> published() {
    return published;
  }

  /** Sets the subjects whose readings are forwarded to the other agents. */
  void share(Predicate<SubjectId> wanted) {
    all().stream()
        .filter(subject -> here(subject) && wanted.test(subject.id()) && !forwarded(subject))
        .forEach(unsent::add);
    needed = wanted;
  }

  /** Applies the hub's notes on subjects, such as corrections, where they differ from the last. */
  List<LifelogChange> amend(List<SubjectFacts> said) {
    Map<SubjectId, SubjectFacts> before = notes;
    Map<SubjectId, SubjectFacts> after = Maps.uniqueIndex(said, SubjectFacts::subject);
    notes = after;
    return restate(
        it ->
            (before == null || !Objects.equals(before.get(it.id()), after.get(it.id())))
                && it.amend(after.get(it.id())));
  }

  /** Drops the values of readings that were erased at the hub. */
  List<LifelogChange> erase(BiPredicate<SubjectId, Instant> erased) {
    return restate(
        subject -> {
          boolean changed = subject.erase(time -> erased.test(subject.id(), time));
          if (changed && notes != null) {
            // The hub's notes may already hold the values that replace the erased ones.
            subject.amend(notes.get(subject.id()));
          }
          return changed;
        });
  }

  void beginCall() {
    replaced = new HashMap<>();
  }

  /** The times of the subject's values that a query match used and that are older than it. */
  List<Instant> olderValueTimes(SubjectId id, Matches.Match match) {
    TrackedSubject subject = known.get(id);
    if (subject == null) {
      return List.of();
    }
    // Queries see a batch one reading at a time, so the match may predate this subject's update.
    SubjectState before = replaced.getOrDefault(id, subject.state);
    boolean bothUpdated = match.involved().stream().filter(replaced::containsKey).count() > 1;
    List<Instant> times = new ArrayList<>();
    for (String item : subject.state.values().map().keySet()) {
      Instant time = subject.state.timeOf(item);
      boolean later = time.isAfter(match.time()) || (bothUpdated && time.equals(match.time()));
      times.add(later ? before.timeOf(item) : time);
    }
    return times.stream().filter(match.time()::isAfter).toList();
  }

  /** Queues the forwarded local subjects for resending, or all local ones if {@code claimsToo}. */
  void resend(boolean claimsToo) {
    all().stream()
        .filter(subject -> here(subject) && (claimsToo || forwarded(subject)))
        .forEach(unsent::add);
  }

  /** Marks the subjects whose home is one of these agents as no longer up to date. */
  void markUnreachable(Set<String> agents) {
    all().stream().filter(it -> agents.contains(it.home)).forEach(it -> it.current = false);
  }

  /** Applies a reading that was sent directly to this agent. A duplicate gives no change. */
  List<LifelogChange> applyReading(LifelogChange.Added reading) {
    List<LifelogChange> changes = new ArrayList<>(2);
    TrackedSubject subject = known.get(reading.subject());
    if (subject == null) {
      SubjectState first = stateOf(reading);
      subject = admit(first, self);
      if (!subject.state.equals(first)) {
        // Send the full state first, or the first notification would lack static properties.
        changes.add(new LifelogChange.StateReplaced(subject.id(), subject.state));
      }
      adopt(subject);
    } else {
      boolean newest = !timeOf(reading).isBefore(subject.state.time());
      if (!updating(subject).add(reading)) {
        return changes;
      }
      if (newest && !here(subject)) {
        subject.roams |= !subject.atHub();
        adopt(subject);
      } else if (forwarded(subject)) {
        unsentReadings.add(reading);
      }
    }
    unsaved.add(subject);
    changes.add(reading);
    return changes;
  }

  List<LifelogChange> applyGossip(String from, SubjectGossipMessage gossip) {
    List<LifelogChange> changes = new ArrayList<>();
    gossip.claims().forEach(id -> claimed(from, known.get(id)));
    // Apply readings before states, since a state in the same message already includes them.
    for (LifelogChange.Added reading : gossip.readings()) {
      TrackedSubject subject = known.get(reading.subject());
      if (subject != null) {
        follow(subject, from, timeOf(reading));
        if (updating(subject).add(reading)) {
          changes.add(reading);
        }
      }
    }
    gossip.states().forEach(held -> take(held, changes));
    return changes;
  }

  /** Applies the states of subjects whose newest readings went directly to the hub. */
  List<LifelogChange> yieldToHub(List<SubjectState> states) {
    List<LifelogChange> changes = new ArrayList<>();
    for (SubjectState state : states) {
      TrackedSubject before = known.get(state.subject());
      boolean wasHere = before != null && here(before);
      TrackedSubject subject = take(new StateWithHome(state, Matches.HUB), changes);
      if (wasHere) {
        unsent.add(subject);
      }
    }
    return changes;
  }

  /** Applies the hub's newer values of these properties, without changing the subject's home. */
  List<LifelogChange> complete(SubjectState newer, Set<String> items) {
    TrackedSubject subject = known.get(newer.subject());
    if (subject == null) {
      return List.of();
    }
    subject.checkedAtHub = Set.copyOf(Sets.union(subject.checkedAtHub, items));
    if (!updating(subject).merge(newer)) {
      return List.of();
    }
    unsaved.add(subject);
    unsent.add(subject);
    return List.of(new LifelogChange.StateReplaced(subject.id(), subject.state));
  }

  /** Takes the next batch of queued updates for the other agents, if there is one. */
  Optional<SubjectGossipMessage> nextGossip(Instant now) {
    List<SubjectId> claims = new ArrayList<>();
    List<StateWithHome> states = new ArrayList<>();
    List<LifelogChange.Added> readings = new ArrayList<>();
    while (!unsentReadings.isEmpty() && readings.size() < MOST_PER_MESSAGE) {
      readings.add(unsentReadings.remove());
    }
    Iterator<TrackedSubject> waiting = unsent.iterator();
    while (waiting.hasNext() && states.size() + claims.size() < MOST_PER_MESSAGE) {
      TrackedSubject subject = waiting.next();
      waiting.remove();
      if (forwarded(subject)) {
        states.add(new StateWithHome(subject.state, subject.home));
      } else if (here(subject)) {
        claims.add(subject.id());
      }
    }
    return claims.isEmpty() && states.isEmpty() && readings.isEmpty()
        ? Optional.empty()
        : Optional.of(new SubjectGossipMessage(now, claims, states, readings));
  }

  /** Whether any subject's state is queued for the peers, as when a subject has just moved here. */
  boolean hasNewcomers() {
    return !unsent.isEmpty();
  }

  boolean hasUnsent() {
    return !unsent.isEmpty() || !unsentReadings.isEmpty();
  }

  void forget(TrackedSubject subject, SqliteTransaction sql) {
    known.remove(subject.id());
    unsaved.remove(subject);
    unsent.remove(subject);
    unsentReadings.removeIf(reading -> reading.subject().equals(subject.id()));
    sql.update("DELETE FROM subjects WHERE name = ?", ApiCaller.ownerOf(subject.id()));
  }

  void save(SqliteTransaction sql) {
    for (TrackedSubject subject : unsaved) {
      String name = ApiCaller.ownerOf(subject.id());
      byte[] state = SmileMessageCodec.SMILE.writeValueAsBytes(subject.state);
      sql.update("REPLACE INTO subjects VALUES (?, ?, ?)", name, subject.home, state);
    }
    unsaved.clear();
  }

  boolean here(TrackedSubject subject) {
    return subject.home.equals(self);
  }

  private TrackedSubject updating(TrackedSubject subject) {
    replaced.putIfAbsent(subject.id(), subject.state);
    return subject;
  }

  private boolean forwarded(TrackedSubject subject) {
    return subject.roams || needed.test(subject.id());
  }

  /** A peer claims to be the subject's home. Claims have no time, so the agents exchange states. */
  private void claimed(String from, @Nullable TrackedSubject subject) {
    if (subject == null) {
      return;
    }
    if (!here(subject)) {
      subject.home = from;
      subject.current = false;
    }
    // Share its readings from now on, or the copy here would go stale while it reports elsewhere.
    subject.roams = true;
    unsent.add(subject);
  }

  private TrackedSubject take(StateWithHome held, List<LifelogChange> changes) {
    TrackedSubject subject = known.get(held.state().subject());
    boolean changed = subject == null;
    if (subject == null) {
      subject = admit(held.state(), held.home());
    }
    follow(subject, held.home(), held.state().time());
    if (updating(subject).merge(held.state()) || changed) {
      changes.add(new LifelogChange.StateReplaced(subject.id(), subject.state));
    }
    return subject;
  }

  private void follow(TrackedSubject subject, String node, Instant time) {
    if (subject.local && !subject.roams && !node.equals(Matches.HUB)) {
      subject.roams = true;
      unsent.add(subject);
    }
    if (subject.yieldsTo(node, time)) {
      subject.home = node;
      subject.current = true;
    }
    unsaved.add(subject);
  }

  private TrackedSubject admit(SubjectState state, String home) {
    TrackedSubject subject = new TrackedSubject(state, home);
    known.put(state.subject(), subject);
    if (notes != null) {
      subject.amend(notes.get(subject.id()));
    }
    return subject;
  }

  /** Applies the edit to every subject, and returns a change for each where it returned true. */
  private List<LifelogChange> restate(Predicate<TrackedSubject> edit) {
    List<LifelogChange> changes = new ArrayList<>();
    for (TrackedSubject subject : all()) {
      if (edit.test(subject)) {
        unsaved.add(subject);
        changes.add(new LifelogChange.StateReplaced(subject.id(), subject.state));
      }
    }
    return changes;
  }

  private void adopt(TrackedSubject subject) {
    subject.home = self;
    subject.current = true;
    subject.local = true;
    unsent.add(subject);
    published.add(subject.id().type());
  }

  private static SubjectState stateOf(LifelogChange.Added reading) {
    return SubjectState.of(reading.subject(), reading.time(), reading.received(), reading.values());
  }

  private static Instant timeOf(LifelogChange.Added reading) {
    return SubjectState.effective(reading.time(), reading.received());
  }

  private static TrackedSubject read(ResultSet row) throws SQLException {
    return new TrackedSubject(
        SmileMessageCodec.SMILE.readValue(row.getBytes(1), SubjectState.class), row.getString(2));
  }
}
