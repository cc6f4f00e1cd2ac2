package dev.tendril.dpl.standing;

import java.util.List;
import java.util.function.Supplier;

/** Keeps an engine's estimated size within what its host grants. */
final class EngineMemoryLimiter {

  /** A result row with its timer, and its notice until that is stored. */
  static final int ROW_BYTES = 900;

  static final int DOUBT_BYTES = 250;
  static final int SUBSCRIPTION_BYTES = 4_000;

  /** Memory is reserved this far ahead, so that few changes need to ask for it. */
  private static final long STEP = 128 << 10;

  private final StandingQueryListener listener;
  private Supplier<List<SinglePlanHost>> plans = List::of;
  private long reserved;

  EngineMemoryLimiter(StandingQueryListener listener) {
    this.listener = listener;
  }

  void measure(Supplier<List<SinglePlanHost>> plans) {
    this.plans = plans;
  }

  /** Whether the engine may grow by so many bytes. It gives back what it no longer needs. */
  boolean hasRoomFor(long more) {
    long needed = more;
    for (SinglePlanHost plan : plans.get()) {
      needed += plan.parts.footprint() + (long) plan.watches.all().size() * SUBSCRIPTION_BYTES;
    }
    if ((needed > reserved || needed < reserved - 2 * STEP) && listener.reserve(needed + STEP)) {
      reserved = needed + STEP;
    }
    return needed <= reserved;
  }

  String refusal() {
    return listener.memoryRefusal();
  }

  /**
   * Suspends the subscriptions that take most memory, until the rest fit.
   *
   * @throws EngineMemoryException if the subjects are what does not fit
   */
  void enforce(Runnable afterSuspension) {
    while (!hasRoomFor(0)) {
      Runnable suspendLargest =
          () -> {
            throw new EngineMemoryException();
          };
      long most = STEP;
      for (SinglePlanHost plan : plans.get()) {
        for (LiveSubscription watch : plan.watches.all()) {
          long bytes =
              (long) watch.rows * ROW_BYTES
                  + (long) plan.parts.possibleRows.count(watch.binding) * DOUBT_BYTES;
          if (bytes > most) {
            most = bytes;
            suspendLargest = () -> plan.watches.suspendForMemory(watch.binding);
          }
        }
      }
      suspendLargest.run();
      afterSuspension.run();
    }
  }
}
