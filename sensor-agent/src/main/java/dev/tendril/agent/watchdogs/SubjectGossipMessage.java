package dev.tendril.agent.watchdogs;

import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.LifelogChange;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Subject updates that an agent broadcasts to its peers. A message may be lost or repeated.
 *
 * @param sent the time of sending; all times here are by the sender's clock
 * @param claims the ids of subjects that report to the sender, whose values no peer needs
 * @param states the full states of subjects whose values the peers need
 * @param readings the readings received since those subjects' states were sent
 */
public record SubjectGossipMessage(
    Instant sent,
    List<SubjectId> claims,
    List<StateWithHome> states,
    List<LifelogChange.Added> readings) {
  /** A smaller clock difference is treated as network delay, and is not corrected. */
  private static final Duration WRONG_CLOCK = Duration.ofSeconds(5);

  /** A subject's state, and its home: the node that received its newest reading. */
  public record StateWithHome(SubjectState state, String home) {}

  public SubjectGossipMessage {
    claims = List.copyOf(claims);
    states = List.copyOf(states);
    readings = List.copyOf(readings);
  }

  /** Converts all times to the clock of a receiver that is {@code skew} ahead of the sender. */
  SubjectGossipMessage later(Duration skew) {
    if (skew.abs().compareTo(WRONG_CLOCK) <= 0) {
      return this;
    }
    return new SubjectGossipMessage(
        sent.plus(skew),
        claims,
        states.stream().map(it -> new StateWithHome(shifted(it.state(), skew), it.home())).toList(),
        readings.stream().map(reading -> shifted(reading, skew)).toList());
  }

  private static LifelogChange.Added shifted(LifelogChange.Added reading, Duration skew) {
    Instant time = shifted(reading.time(), reading.received(), skew);
    return new LifelogChange.Added(
        reading.subject(), reading.source(), time, reading.received().plus(skew), reading.values());
  }

  static SubjectState shifted(SubjectState state, Duration skew) {
    Instant time = shifted(state.time(), state.received(), skew);
    Map<String, Instant> older = new HashMap<>(state.older());
    older.replaceAll((item, then) -> time.minus(Duration.between(then, state.time())));
    return new SubjectState(
        state.subject(), time, state.received().plus(skew), state.values(), older);
  }

  /** Shifts a reading's time to the receiver's clock, unless the device set that time itself. */
  private static Instant shifted(Instant time, Instant received, Duration skew) {
    Instant arrival = received.plus(skew);
    return time.isBefore(received) ? SubjectState.effective(time, arrival) : arrival;
  }
}
