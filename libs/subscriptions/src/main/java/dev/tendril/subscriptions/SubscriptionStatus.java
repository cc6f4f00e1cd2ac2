package dev.tendril.subscriptions;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.Verdict;
import dev.tendril.model.Verdict.ReasonCode;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's state and verdict (warning, unknown or clear). Create with {@link #of}.
 *
 * @param stalled whether this node is behind, or {@code unreachable} lists an agent
 * @param unreachable the agents that receive needed readings and cannot be reached, if any
 * @param cutOff at an agent: whether neither it nor any of its peers reaches the hub
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SubscriptionStatus(
    SubscriptionState state,
    @Nullable String reason,
    long removed,
    boolean stalled,
    @Nullable List<String> unreachable,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean cutOff,
    Verdict verdict) {

  /** The verdict to show while the query's own verdict is missing or may be out of date. */
  public static final Verdict STALLED =
      Verdict.unknown(ReasonCode.STALLED, "Alerts are delayed, so a warning could be missing.");

  private static final Verdict UNREACHABLE =
      Verdict.unknown(
          ReasonCode.UNREACHABLE, "An agent that reports for this site is out of reach.");

  /**
   * Adds to the query's verdict the doubts that only this node knows of: the subscription is
   * inactive, the node is behind, or an agent that receives needed readings is unreachable.
   */
  public static SubscriptionStatus of(
      SubscriptionState state,
      @Nullable String reason,
      long removed,
      boolean behind,
      @Nullable List<String> unreachable,
      boolean cutOff,
      Verdict watched) {
    Verdict verdict = watched;
    if (state != SubscriptionState.ACTIVE) {
      String why = "The subscription is %s.%s".formatted(state, reason == null ? "" : " " + reason);
      verdict = verdict.and(Verdict.unknown(ReasonCode.INACTIVE, why));
    }
    if (behind) {
      verdict = verdict.and(STALLED);
    }
    if (unreachable != null) {
      verdict = verdict.and(UNREACHABLE);
    }
    return new SubscriptionStatus(
        state, reason, removed, behind || unreachable != null, unreachable, cutOff, verdict);
  }

  /** A copy marked as stalled, for when this hub or agent has since fallen behind. */
  SubscriptionStatus delayed() {
    return of(state, reason, removed, true, unreachable, cutOff, verdict);
  }

  /** Whether the change since {@code before} must end a waiting long poll. */
  boolean endsWaitSince(SubscriptionStatus before) {
    return (stalled && !before.stalled)
        || (cutOff && !before.cutOff)
        || verdict.state() != before.verdict.state()
        || !codes().equals(before.codes());
  }

  /** Whether a stream may skip this status. Ignores row values and wording, which change often. */
  boolean saysTheSameAs(SubscriptionStatus other) {
    return state == other.state
        && Objects.equals(reason, other.reason)
        && removed == other.removed
        && stalled == other.stalled
        && Objects.equals(unreachable, other.unreachable)
        && cutOff == other.cutOff
        && codes().equals(other.codes())
        && subjects().equals(other.subjects());
  }

  private Set<ReasonCode> codes() {
    return verdict.reasons().stream().map(Verdict.Reason::code).collect(Collectors.toSet());
  }

  private Set<List<String>> subjects() {
    return verdict.rows().stream().map(Verdict.Row::subjects).collect(Collectors.toSet());
  }
}
