package dev.tendril.agent.watchdogs;

import dev.tendril.model.SubjectId;
import dev.tendril.model.Verdict;
import dev.tendril.subscriptions.SubscriptionStatus;
import java.util.function.Function;

/**
 * One agent's verdict (warning, unknown or clear) on a subscription, from the readings it gets.
 *
 * @param idle whether the agent has no subject to join, so that this verdict is normally ignored
 * @param incomplete whether a subject lacks a value that the query needs and the hub may have
 * @param selfElsewhere whether the subscriber reports to no agent of the site, as far as known
 */
public record SingleAgentVerdict(
    Verdict verdict, boolean idle, boolean incomplete, boolean selfElsewhere) {
  /** The verdict of an agent that is not running the subscription. */
  public static final SingleAgentVerdict STALLED = of(SubscriptionStatus.STALLED);

  private static final Verdict SELF_OUT_OF_REACH =
      Verdict.unknown(Verdict.ReasonCode.UNREACHABLE, "The agent that hears you is out of reach.");

  /** A copy marked as stalled, for when readings may have been missed. Warning rows are kept. */
  public SingleAgentVerdict stalled() {
    return new SingleAgentVerdict(
        verdict.and(SubscriptionStatus.STALLED), false, incomplete, selfElsewhere);
  }

  static SingleAgentVerdict of(Verdict verdict) {
    return new SingleAgentVerdict(verdict, false, false, false);
  }

  static SingleAgentVerdict of(
      RunningSubscription watch,
      SubjectStateTracker subjects,
      boolean lacking,
      Function<SubjectId, String> shownAs) {
    Verdict verdict = watch.verdict(shownAs).limitedTo(Verdict.MOST_ROWS);
    SubjectId self = watch.planned.self();
    TrackedSubject known = subjects.find(self);
    boolean elsewhere = self != null && (known == null || known.atHub());
    if (known != null && !elsewhere && !known.current) {
      verdict = verdict.and(SELF_OUT_OF_REACH);
    }
    boolean incomplete =
        lacking
            || (known != null
                && (watch.planned.selfLacksValue(known.state)
                    || (subjects.here(known) && watch.planned.awaitsHub(known))));
    return new SingleAgentVerdict(verdict, watch.idle(), incomplete, elsewhere);
  }
}
