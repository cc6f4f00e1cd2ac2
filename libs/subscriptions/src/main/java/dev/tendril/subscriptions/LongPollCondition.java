package dev.tendril.subscriptions;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.Verdict;
import org.jspecify.annotations.Nullable;

/** Decides when to answer one long poll of an inbox (a subscription's notifications). */
public final class LongPollCondition {
  private final Verdict.@Nullable State shown;
  private volatile @Nullable SubscriptionStatus before;

  /** {@code verdict} is the state the client now shows: warning, unknown or clear. */
  public LongPollCondition(@Nullable String verdict) {
    shown = verdict == null ? null : parseState(verdict);
  }

  /** Whether to answer with this read of the inbox. Call it with each read, in order. */
  public boolean metBy(InboxContents contents) {
    SubscriptionStatus status = contents.status();
    SubscriptionStatus last = before;
    before = status;
    return !contents.items().isEmpty()
        || status.state() == SubscriptionState.ENDED
        || (shown != null && shown != status.verdict().state())
        || (last != null && status.endsWaitSince(last));
  }

  private static Verdict.State parseState(String text) {
    for (Verdict.State state : Verdict.State.values()) {
      if (state.name().equalsIgnoreCase(text)) {
        return state;
      }
    }
    throw new BadInputException(
        "'verdict' is warning, unknown or clear, and not '%s'.".formatted(NameRules.excerpt(text)));
  }
}
