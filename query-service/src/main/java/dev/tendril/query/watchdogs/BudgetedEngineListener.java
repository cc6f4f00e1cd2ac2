package dev.tendril.query.watchdogs;

import dev.tendril.dpl.standing.EngineMemoryException;
import dev.tendril.dpl.standing.SavedRowState;
import dev.tendril.dpl.standing.StandingQueryListener;
import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.memory.MemoryBudget;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the output of a standing-query engine, charges its memory to the budget, and can stop
 * it.
 */
final class BudgetedEngineListener implements StandingQueryListener, AutoCloseable {
  /** A loading engine leaves this part of the budget for the running ones to grow into. */
  private static final int HEADROOM_DIVISOR = 50;

  private final StandingQueryListener buffer;
  private final BooleanSupplier cancelled;
  private final MemoryBudget budget;
  private final MemoryBudget.Reservation reservation;
  private long headroom;
  private long atLeast;
  private long granted;

  BudgetedEngineListener(
      StandingQueryListener buffer, MemoryBudget budget, BooleanSupplier cancelled) {
    this.buffer = buffer;
    this.cancelled = cancelled;
    this.budget = budget;
    reservation = budget.open(MemoryBudget.Use.SUBSCRIPTIONS);
    headroom = budget.total() / HEADROOM_DIVISOR;
  }

  /** Reserves before loading, so that engines which start together do not all fail halfway. */
  void expect(long bytes) {
    atLeast = bytes;
    if (!reserve(bytes)) {
      throw new EngineMemoryException();
    }
  }

  /** Ends the loading, and keeps only what the engine itself has asked for. */
  void loaded() {
    atLeast = 0;
    headroom = 0;
    reservation.resize(granted);
  }

  @Override
  public boolean reserve(long bytes) {
    beforeChange();
    boolean fits = reservation.tryResize(Math.max(bytes, atLeast) + headroom);
    granted = fits ? bytes : granted;
    return fits;
  }

  @Override
  public String memoryRefusal() {
    return ("%s Its rows do not fit. %s Narrow the query, end other subscriptions or give the hub a"
            + " larger heap, and subscribe again.")
        .formatted(EngineMemoryException.MESSAGE, budget.describe(MemoryBudget.Use.SUBSCRIPTIONS));
  }

  @Override
  public void beforeChange() {
    if (cancelled.getAsBoolean()) {
      throw new CancellationException();
    }
  }

  @Override
  public void notice(SubscriberNotice notice) {
    buffer.notice(notice);
  }

  @Override
  public void rowChanged(
      String subscription, List<SubjectId> subjects, @Nullable SavedRowState state) {
    buffer.rowChanged(subscription, subjects, state);
  }

  @Override
  public void verdictChanged(String subscription) {
    buffer.verdictChanged(subscription);
  }

  @Override
  public void lateReading(LifelogChange.Added reading, Instant newest, long change) {
    buffer.lateReading(reading, newest, change);
  }

  @Override
  public void close() {
    reservation.close();
  }
}
