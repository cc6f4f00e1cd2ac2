package dev.tendril.model.events;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.VerdictUpdate;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A broker message of standing-query results for subscribers' inboxes. It may arrive twice. An
 * enter says that a row joined a query's result, and an exit that it left.
 *
 * @param node the name of the hub or agent that detected the matches
 * @param purge a subject to delete, after storing the matches that end the alerts about it
 * @param verdicts the subscriptions' overall states, sent along so no enter shows with an old
 *     "clear"
 */
public record Matches(
    String node, List<Match> matches, @Nullable Purge purge, List<VerdictUpdate> verdicts) {
  /** Defaults {@code verdicts}, which messages from version 0.1.0 lack. */
  @JsonCreator
  public Matches {
    verdicts = Objects.requireNonNullElse(verdicts, List.of());
  }

  public Matches(String node, List<Match> matches, @Nullable Purge purge) {
    this(node, matches, purge, List.of());
  }

  /** The {@code node} of matches detected by any instance of the hub. */
  public static final String HUB = "hub";

  public static Matches of(Purge purge) {
    return new Matches(HUB, List.of(), purge);
  }

  /**
   * One notification for one subscription.
   *
   * @param sequence counts from 1 for each subscription and node. A redelivery has the same number,
   *     and a gap is reported to the subscriber as removed notifications.
   * @param message why the subscription was suspended
   * @param subjects the ids that the subscriber sees, which are opaque for unreadable types
   * @param involved the real subjects, in the same order
   * @param key identifies the result row without revealing subject ids; null if the notification is
   *     about the whole subscription
   * @param row a JSON object, as text so that times keep their form
   * @param version the version of the named query; null for an ad hoc query
   * @param params a JSON object of the effective parameters, defaults included
   * @param late true if readings that arrived after newer ones showed it, and otherwise null
   */
  public record Match(
      String subscription,
      long sequence,
      Kind kind,
      @Nullable Reason reason,
      @Nullable String message,
      Instant time,
      List<String> subjects,
      List<SubjectId> involved,
      @Nullable String key,
      @Nullable String row,
      @Nullable Integer version,
      @Nullable String params,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean late) {

    @JsonCreator
    public Match {}

    public Match(
        String subscription,
        long sequence,
        Kind kind,
        @Nullable Reason reason,
        @Nullable String message,
        Instant time,
        List<String> subjects,
        List<SubjectId> involved,
        @Nullable String key,
        @Nullable String row,
        @Nullable Integer version,
        @Nullable String params) {
      this(
          subscription,
          sequence,
          kind,
          reason,
          message,
          time,
          subjects,
          involved,
          key,
          row,
          version,
          params,
          null);
    }

    /** Returns a copy that is only history: it sounds no alarm, and supersedes nothing. */
    public Match asLate() {
      return new Match(
          subscription,
          sequence,
          kind,
          reason,
          message,
          time,
          subjects,
          involved,
          key,
          row,
          version,
          params,
          true);
    }

    /** Returns a copy without the row, for use after one of the row's values is erased. */
    public Match withoutRow() {
      return new Match(
          subscription,
          sequence,
          kind,
          reason,
          message,
          time,
          subjects,
          involved,
          key,
          null,
          version,
          params,
          late);
    }
  }

  /** The event that happened to a result row, or to the whole subscription. */
  public enum Kind {
    ENTER,
    UPDATE,
    EXIT,
    UNKNOWN,
    SUSPENDED,
    RESUMED;

    @JsonValue
    @Override
    public String toString() {
      return NameRules.fold(name());
    }
  }

  /** Why an exit notification was sent. */
  public enum Reason {
    LEFT,
    /** A subject was erased or purged. Such an exit has no row. */
    REMOVED,
    SUSPENDED,
    /** The subscriber's own subject reports again, which ends the {@code unknown} about it. */
    FRESH;

    @JsonValue
    @Override
    public String toString() {
      return NameRules.fold(name());
    }
  }
}
