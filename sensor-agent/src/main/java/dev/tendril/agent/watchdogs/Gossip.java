package dev.tendril.agent.watchdogs;

import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.Change;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What an agent tells the others of its partition about subjects. Any of it may be lost or
 * repeated.
 *
 * @param sent by the sender's clock, as all its times are
 * @param claims subjects that report to the sender, whose values no other agent needs
 * @param states subjects whose values the others need
 * @param readings what has come since their states were sent
 */
public record Gossip(
    Instant sent, List<SubjectId> claims, List<Held> states, List<Change.Added> readings) {
  /** Less is taken for time on the way. */
  private static final Duration WRONG_CLOCK = Duration.ofSeconds(5);

  /** A subject, and the node that heard its newest reading. */
  public record Held(SubjectState state, String home) {}

  public Gossip {
    claims = List.copyOf(claims);
    states = List.copyOf(states);
    readings = List.copyOf(readings);
  }

  /** The same by the clock of a receiver that is so far ahead of the sender. */
  Gossip later(Duration skew) {
    if (skew.abs().compareTo(WRONG_CLOCK) <= 0) {
      return this;
    }
    return new Gossip(
        sent.plus(skew),
        claims,
        states.stream().map(held -> new Held(shifted(held.state(), skew), held.home())).toList(),
        readings.stream().map(reading -> shifted(reading, skew)).toList());
  }

  private static Change.Added shifted(Change.Added reading, Duration skew) {
    return new Change.Added(
        reading.subject(),
        reading.source(),
        shifted(reading.time(), reading.received(), skew),
        reading.received().plus(skew),
        reading.values());
  }

  static SubjectState shifted(SubjectState state, Duration skew) {
    Instant time = shifted(state.time(), state.received(), skew);
    Map<String, Instant> older = new HashMap<>(state.older());
    older.replaceAll((item, then) -> time.minus(Duration.between(then, state.time())));
    return new SubjectState(
        state.subject(), time, state.received().plus(skew), state.values(), older);
  }

  /** A time before the arrival is the device's own, and owes nothing to the sender's clock. */
  private static Instant shifted(Instant time, Instant received, Duration skew) {
    Instant arrival = received.plus(skew);
    return time.isBefore(received) ? SubjectState.effective(time, arrival) : arrival;
  }
}
