package dev.tendril.agent.running;

/** The hub gave no answer, or said that it cannot serve now. The same call may succeed later. */
public final class Unreachable extends RuntimeException {
  public Unreachable(String message) {
    super(message, null, false, false);
  }
}
