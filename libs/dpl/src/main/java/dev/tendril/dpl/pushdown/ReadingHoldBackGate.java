package dev.tendril.dpl.pushdown;

import static dev.tendril.model.StalenessSettings.DEFAULT_TRUST;

import dev.tendril.dpl.pushdown.ReadingHoldBackPolicy.HoldTerms;
import dev.tendril.model.Reading;
import dev.tendril.model.UnsentReadingBounds;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which readings an agent sends to the hub, by the hub's assignment (its list of needs). A
 * reading is held back only if it satisfies a hold: a promise about later readings, sent with an
 * earlier one. Returned readings must reach the hub in order; if they are lost, call {@link
 * #resend}. Not thread-safe.
 *
 * @param <O> where a reading came from, such as the key that sent it
 */
public final class ReadingHoldBackGate<O> {
  /** A subject whose readings are held back still sends its newest one this often. */
  public static final Duration HEARTBEAT = Duration.ofMinutes(1);

  /** The assignment expires if the hub has not confirmed it for this long. */
  public static final Duration LEASE = TaskStreamCodec.KEEP_ALIVE.multipliedBy(3);

  /** Bounds memory: the readings of any further subjects are always sent. */
  private static final int MOST_SUBJECTS = 10_000;

  private static final int MOST_SERIES = 16;
  private static final int LARGEST_READING = 4_000;
  private static final Duration IDLE = Duration.ofMinutes(10);

  /** A reading that must be sent to the hub. */
  public record PassedReading<O>(String source, O origin, Reading reading) {}

  private record SubjectKey(String source, String id) {}

  private final Map<SubjectKey, List<ReadingSeries<O>>> subjects = new LinkedHashMap<>();
  private final MovementAreaTracker areas = new MovementAreaTracker();
  private ReadingHoldBackPolicy policy = ReadingHoldBackPolicy.NONE;
  private Instant leaseRenewed = Instant.EPOCH;
  private List<PassedReading<O>> out = new ArrayList<>();
  private long heldBack;

  public List<PassedReading<O>> offer(String source, O origin, Reading reading, Instant now) {
    checkLease(now);
    SubjectKey subject = new SubjectKey(source, reading.subject());
    List<ReadingSeries<O>> all = subjects.get(subject);
    if (all == null && policy.covers(source) && subjects.size() < MOST_SUBJECTS) {
      all = new ArrayList<>(1);
      subjects.put(subject, all);
    }
    if (all == null) {
      out.add(new PassedReading<>(source, origin, reading));
    } else {
      addToSeries(all, source, origin, reading, now);
    }
    return drain();
  }

  /** Applies a new assignment, and returns the readings whose holds it narrows or ends. */
  public List<PassedReading<O>> assign(
      TaskAssignment assignment, AgentSensorAreas answered, Instant now) {
    policy = policy.next(assignment, answered);
    leaseRenewed = now;
    review(now);
    return drain();
  }

  /** Records the hub's confirmation that the last assignment is still valid. */
  public void renewLease(Instant now) {
    leaseRenewed = now;
  }

  /** Returns due heartbeat readings and expires an old assignment. Call several times a second. */
  public List<PassedReading<O>> tick(Instant now) {
    checkLease(now);
    for (List<ReadingSeries<O>> all : subjects.values()) {
      for (Iterator<ReadingSeries<O>> each = all.iterator(); each.hasNext(); ) {
        ReadingSeries<O> series = each.next();
        Duration fresh = Objects.requireNonNullElse(policy.fresh(series.source), DEFAULT_TRUST);
        if (past(series.heard, IDLE, now)) {
          end(series, now);
          each.remove();
        } else if (past(series.heard, fresh, now)) {
          // Ends a silent sensor's hold, since the hub takes a hold as proof that the sensor works.
          release(series, now);
        } else if (!series.sent && past(series.sentAt, series.beat, now)) {
          send(series, now);
        }
      }
    }
    subjects.values().removeIf(List::isEmpty);
    return drain();
  }

  /** Ends every hold. All readings are then sent until the next assignment. */
  public List<PassedReading<O>> dropAssignment(Instant now) {
    policy = ReadingHoldBackPolicy.NONE;
    review(now);
    return drain();
  }

  /** Call if returned readings were lost. {@link #tick} resends the newest, without holds. */
  public void resend() {
    for (List<ReadingSeries<O>> all : subjects.values()) {
      for (ReadingSeries<O> series : all) {
        series.hold = null;
        series.rulesOut = Set.of();
        series.sent = false;
        series.sentAt = Instant.EPOCH;
      }
    }
  }

  /** Drops the state of subjects chosen by source and id. Their next readings are sent. */
  public void forget(BiPredicate<String, String> which) {
    for (SubjectKey subject : List.copyOf(subjects.keySet())) {
      if (which.test(subject.source, subject.id)) {
        Objects.requireNonNull(subjects.remove(subject))
            .forEach(series -> areas.leave(series.home));
      }
    }
  }

  /** The areas where the subjects are, for which the agent should request its assignment. */
  public AgentSensorAreas coverage() {
    return areas.coverage();
  }

  /** Whether a subject has left the requested areas, so that tasks must be requested again. */
  public boolean needsNewRegions(AgentSensorAreas asked) {
    AgentSensorAreas coverage = coverage();
    return policy.lacksRegionsFor(coverage)
        && !new HashSet<>(asked.areas()).containsAll(coverage.areas());
  }

  /** Whether the gate has an assignment that has not expired. */
  public boolean hasLease() {
    return policy != ReadingHoldBackPolicy.NONE;
  }

  /** The number of tasks in force. */
  public int tasks() {
    return policy.tasks();
  }

  /** Why tasks of the assignment could not be compiled. */
  public List<String> taskErrors() {
    return policy.taskErrors();
  }

  /** How many readings were superseded without having been sent. */
  public long heldBack() {
    return heldBack;
  }

  private void addToSeries(
      List<ReadingSeries<O>> all, String source, O origin, Reading reading, Instant now) {
    boolean displaced = false;
    for (Iterator<ReadingSeries<O>> each = all.iterator(); each.hasNext(); ) {
      ReadingSeries<O> series = each.next();
      if (!series.sharesItemsWith(reading.values())) {
        continue;
      }
      boolean late = reading.time().isBefore(series.newest.time());
      if (series.takes(reading.values()) && !late && small(reading)) {
        extend(series, origin, reading, now);
        return;
      }
      if (late) {
        // A late reading: first send the newer, held-back values, so that the hub keeps those.
        all.forEach(other -> release(other, now));
        out.add(new PassedReading<>(source, origin, reading));
        return;
      }
      end(series, now);
      each.remove();
      displaced = true;
    }
    if (all.size() >= MOST_SERIES || reading.values().map().isEmpty() || !small(reading)) {
      out.add(new PassedReading<>(source, origin, reading));
      return;
    }
    ReadingSeries<O> series = new ReadingSeries<>(source, all, origin, reading, now);
    all.add(series);
    series.updateHome(areas);
    // A changed set of items gets no hold yet, or alternating sets would keep restarting holds.
    applyTerms(series, displaced ? null : policy.terms(series), true, now);
  }

  private void extend(ReadingSeries<O> series, O origin, Reading reading, Instant now) {
    // A new origin restarts the hold, since the hub may have refused the old origin's readings.
    boolean broke = series.breaksBefore(reading) || !series.origin.equals(origin);
    if (!series.sent) {
      if (broke) {
        send(series, now);
      } else {
        heldBack++;
      }
    }
    series.take(origin, reading, now);
    series.updateHome(areas);
    boolean due = broke || past(series.sentTime, series.beat, reading.time());
    applyTerms(series, policy.terms(series), due, now);
  }

  /** Narrows or ends the holds that the policy no longer allows. Starts no new ones. */
  private void review(Instant now) {
    subjects.values().forEach(all -> review(all, now));
  }

  private void review(List<ReadingSeries<O>> all, Instant now) {
    for (ReadingSeries<O> series : all) {
      if (series.hold != null) {
        applyTerms(series, policy.terms(series), false, now);
      }
    }
  }

  /** Sets the series' hold, and sends its newest reading if the hold changed or it is due. */
  private void applyTerms(
      ReadingSeries<O> series, @Nullable HoldTerms terms, boolean due, Instant now) {
    UnsentReadingBounds told = series.hold;
    Set<String> ruledOut = series.rulesOut;
    series.hold = null;
    series.rulesOut = terms == null ? Set.of() : terms.rulesOut();
    if (!series.rulesOut.containsAll(ruledOut)) {
      // The subject's other items may be held back because of this hold, so recheck them first.
      review(series.siblings, now);
    }
    series.hold = terms == null ? null : terms.hold();
    series.beat = terms == null ? HEARTBEAT : terms.beat();
    if (due || !Objects.equals(told, series.hold) || (told == null && !series.sent)) {
      send(series, now);
    }
  }

  private void checkLease(Instant now) {
    // A clock that was set back must not prolong the lease.
    if (hasLease() && (past(leaseRenewed, LEASE, now) || past(now, LEASE, leaseRenewed))) {
      policy = ReadingHoldBackPolicy.NONE;
      review(now);
    }
  }

  private void end(ReadingSeries<O> series, Instant now) {
    release(series, now);
    areas.leave(series.home);
  }

  private void release(ReadingSeries<O> series, Instant now) {
    if (series.hold != null || !series.sent) {
      applyTerms(series, null, false, now);
    }
  }

  /** Sends the newest reading. The hub drops a duplicate, but still applies the attached hold. */
  private void send(ReadingSeries<O> series, Instant now) {
    UnsentReadingBounds hold = series.hold;
    Reading reading = series.newest;
    Reading marked = hold == null ? reading : reading.with(reading.marksOrNone().holding(hold));
    out.add(new PassedReading<>(series.source, series.origin, marked));
    series.sent = true;
    series.sentTime = reading.time();
    series.sentAt = now;
  }

  private List<PassedReading<O>> drain() {
    List<PassedReading<O>> passed = out;
    out = new ArrayList<>();
    return passed;
  }

  private static boolean small(Reading reading) {
    return reading.values().footprint() <= LARGEST_READING;
  }

  private static boolean past(Instant from, Duration span, Instant now) {
    return Duration.between(from, now).compareTo(span) >= 0;
  }
}
