package dev.tendril.dens;

import dev.tendril.dens.merge.Duty;
import java.time.Duration;

/**
 * How one node takes part.
 *
 * @param strength its resource indicator; the strongest mediator heads the chain
 * @param history how many notifications that are over it keeps for a hub that has yet to see them
 * @param attendance how long it replicates an inbox after that was last read here
 */
public record Settings(Duty duty, long strength, int history, Duration attendance) {
  public Settings(Duty duty, long strength) {
    this(duty, strength, 200_000, Duration.ofMinutes(10));
  }
}
