package dev.tendril.query.replay;

import dev.tendril.dpl.standing.EngineMemoryException;
import dev.tendril.dpl.standing.StandingQueryListener;
import dev.tendril.platform.memory.MemoryBudget;

/** Receives a replay's output, and charges the engine and what is kept of it to a memory budget. */
public abstract class ReplayListener implements StandingQueryListener, AutoCloseable {
  private final MemoryBudget.Reservation reservation;
  private long engineBytes;
  private long keptBytes;

  protected ReplayListener(MemoryBudget budget) {
    reservation = budget.open(MemoryBudget.Use.QUERIES);
  }

  @Override
  public final boolean reserve(long bytes) {
    boolean fits = reservation.tryResize(bytes + keptBytes);
    engineBytes = fits ? bytes : engineBytes;
    return fits;
  }

  /** Charges memory outside the engine, or throws. A negative number gives some back. */
  protected final void charge(long bytes) {
    keptBytes += bytes;
    if (!reserve(engineBytes)) {
      throw new EngineMemoryException();
    }
  }

  @Override
  public final void close() {
    reservation.close();
  }
}
