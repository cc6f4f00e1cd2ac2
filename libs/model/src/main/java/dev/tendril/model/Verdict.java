package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's current safety state. Clients must show this rather than infer it from their
 * inbox, where a notification may be late, trimmed or acknowledged by someone else.
 *
 * @param rows the query's rows that currently match
 * @param reasons why "clear" cannot be proved; a warning can have reasons too
 * @param omitted how many more rows match than are listed
 */
public record Verdict(
    State state,
    List<Row> rows,
    List<Reason> reasons,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int omitted) {
  /** The most matching rows that a verdict lists; the rest are only counted. */
  public static final int MOST_ROWS = 1_000;

  public static final Verdict CLEAR = of(List.of(), List.of());

  public static Verdict of(List<Row> rows, List<Reason> reasons) {
    State state = !rows.isEmpty() ? State.WARNING : reasons.isEmpty() ? State.CLEAR : State.UNKNOWN;
    return new Verdict(state, List.copyOf(rows), reasons.stream().distinct().toList(), 0)
        .limitedTo(MOST_ROWS);
  }

  public static Verdict unknown(ReasonCode code, String message) {
    return of(List.of(), List.of(new Reason(code, message)));
  }

  /** Merges two partial verdicts. The result is clear only if both are. */
  public Verdict and(Verdict other) {
    List<Row> allRows = Stream.concat(rows.stream(), other.rows.stream()).distinct().toList();
    Verdict both = of(allRows, Stream.concat(reasons.stream(), other.reasons.stream()).toList());
    return new Verdict(both.state, both.rows, both.reasons, both.omitted + omitted + other.omitted);
  }

  /** Returns a copy that lists at most {@code most} rows, and counts the rest as omitted. */
  public Verdict limitedTo(int most) {
    return rows.size() <= most
        ? this
        : new Verdict(
            state, List.copyOf(rows.subList(0, most)), reasons, omitted + rows.size() - most);
  }

  /** A matching row, with subjects in FROM order. Aliases hide those the reader may not see. */
  public record Row(List<String> subjects, Map<String, @Nullable Object> row) {}

  /** One reason for doubt. The message never names a subject that the subscriber may not read. */
  public record Reason(ReasonCode code, String message) {}

  /** WARNING if a row matches, CLEAR if it is proved that none does, and otherwise UNKNOWN. */
  public enum State {
    WARNING,
    UNKNOWN,
    CLEAR;

    @JsonValue
    @Override
    public String toString() {
      return NameRules.fold(name());
    }
  }

  /** The reasons why a verdict cannot be clear. */
  public enum ReasonCode {
    /** The subscription is pending, suspended or ended. */
    INACTIVE,
    /** The hub or agent is behind in processing readings, or cannot tell whether it is. */
    STALLED,
    /** The subscriber has no usable position, or no subject is in service to measure against. */
    UNHEARD,
    /** A subject that could affect the result has not reported recently enough. */
    SILENT,
    /** A position's accuracy circle reaches both sides of the boundary. */
    VAGUE,
    /** A value that the condition needs cannot be read, or a subject has no position. */
    UNREADABLE,
    /** An agent at the subscriber's site that receives readings for the query is unreachable. */
    UNREACHABLE;

    @JsonValue
    @Override
    public String toString() {
      return NameRules.fold(name());
    }
  }
}
