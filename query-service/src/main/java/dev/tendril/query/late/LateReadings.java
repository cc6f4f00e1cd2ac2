package dev.tendril.query.late;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.google.common.collect.Comparators;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An engine's readings that arrived after newer ones, and have yet to be evaluated. It is stored
 * with the engine's checkpoint.
 *
 * @param entered the live warnings about their subjects since they began to arrive
 * @param skipped covers those that passed a limit, until the subscribers have been told
 */
public record LateReadings(List<Arrival> arrivals, List<Enter> entered, @Nullable Period skipped) {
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

  /** The times of some readings, both inclusive. */
  record Period(Instant first, Instant last) {
    static Period including(@Nullable Period period, Instant time) {
      return period == null
          ? new Period(time, time)
          : new Period(Comparators.min(period.first, time), Comparators.max(period.last, time));
    }
  }
}
