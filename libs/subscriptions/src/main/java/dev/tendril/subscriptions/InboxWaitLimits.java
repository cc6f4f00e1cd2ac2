package dev.tendril.subscriptions;

import dev.tendril.api.ApiException;
import dev.tendril.model.BadInputException;
import dev.tendril.model.UnitConverter;
import java.time.Duration;

/** Limits how long, and how many, clients may wait for a subscription's notifications. */
public final class InboxWaitLimits {
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);
  private static final int MOST_LISTENERS = 100;

  private InboxWaitLimits() {}

  /** Parses a poll's {@code wait} parameter. A bare number means seconds. */
  public static Duration parseWait(String wait) {
    Duration timeout = UnitConverter.duration(wait.matches("\\d+") ? wait + "s" : wait);
    if (timeout.compareTo(LONGEST_WAIT) > 0) {
      throw new BadInputException(
          "'wait' may be at most %s.".formatted(UnitConverter.text(LONGEST_WAIT)));
    }
    return timeout;
  }

  /** Throws if a subscription with this many open polls and streams may not have another. */
  public static void checkRoomBeside(int open) {
    if (open >= MOST_LISTENERS) {
      throw new ApiException(
          429,
          "A subscription may have %d open polls and streams. Close some."
              .formatted(MOST_LISTENERS));
    }
  }
}
