package dev.tendril.query.late;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.google.common.collect.Comparators;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An engine's readings that arrived after newer ones, and have yet to be evaluated. It is stored
 * with the engine's checkpoint.
 *
 * @param entered the live warnings about their subjects since they began to arrive
 * @param skipped covers those that were not evaluated, until the subscribers have been told
 */
public record LateReadings(List<Arrival> arrivals, List<Enter> entered, @Nullable Skipped skipped) {
  public static final LateReadings NONE = new LateReadings(List.of(), List.of(), null);

  /**
   * One such reading.
   *
   * @param change the number of the change that added it
   * @param evaluated the tags of the subscriptions for which agents have evaluated it
   */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  record Arrival(
      SubjectId subject, Instant time, Instant received, long change, List<String> evaluated) {}

  /** An {@code enter} that a subscriber was given. */
  record Enter(String subscription, List<SubjectId> subjects, Instant time) {}

  enum SkipCause {
    TOO_OLD,
    TOO_MANY,
    NO_MEMORY,
    FAULT
  }

  /** Readings that were not evaluated, and why. */
  record Skipped(Period period, Set<SkipCause> causes) {
    static Skipped including(@Nullable Skipped earlier, Instant time, SkipCause cause) {
      Set<SkipCause> causes = EnumSet.of(cause);
      if (earlier != null) {
        causes.addAll(earlier.causes);
      }
      return new Skipped(Period.including(earlier == null ? null : earlier.period, time), causes);
    }
  }

  /** The times of some readings, both inclusive. */
  record Period(Instant first, Instant last) {
    static Period including(@Nullable Period period, Instant time) {
      return period == null
          ? new Period(time, time)
          : new Period(Comparators.min(period.first, time), Comparators.max(period.last, time));
    }
  }
}
