package dev.tendril.agent.pipeline;

import dev.tendril.model.Source;
import dev.tendril.model.events.Parcel;

/** Sees each parcel on its way to the outbox, in order, within the transaction that stores it. */
@FunctionalInterface
public interface Stage {
  /** Where a stage stands. Parcels pass them in this order. */
  enum Place {
    TASKS,
    WATCHDOGS,
    GATE
  }

  /**
   * Gives what goes on; readings that it leaves out count as dropped. If it throws, its own writes
   * are undone, the fault is reported, and the parcel goes on unchanged.
   */
  Parcel pass(Source source, Parcel parcel);
}
