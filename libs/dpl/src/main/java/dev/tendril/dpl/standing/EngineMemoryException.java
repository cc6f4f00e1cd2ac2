package dev.tendril.dpl.standing;

/** An engine's subjects do not fit in the memory that its host grants. Discard the engine. */
public final class EngineMemoryException extends RuntimeException {
  /** The start of what tells a subscriber why nothing is being watched. */
  public static final String MESSAGE =
      "There is not enough memory for this query, so nothing is being watched.";

  public EngineMemoryException() {
    super(MESSAGE);
  }
}
