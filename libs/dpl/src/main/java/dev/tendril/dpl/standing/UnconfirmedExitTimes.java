package dev.tendril.dpl.standing;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.SubjectId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * For each relation of a row, the time in microseconds of a reading that ended the match and that
 * no second reading has confirmed yet. {@code CLEAR AFTER} delays the exit while there is one.
 *
 * @param third for a third relation, or for {@code member}; null if there is none
 * @param member a subject that EXISTS or an aggregate reads, if the reading was its own
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record UnconfirmedExitTimes(
    long first, long second, @Nullable Long third, @Nullable SubjectId member) {
  /** The side that stands for {@link #member}. Such a query's rows have at most two subjects. */
  static final int MEMBER = 2;

  static final long NONE = -OutageAwareClock.NEVER;
  static final UnconfirmedExitTimes CONFIRMED = new UnconfirmedExitTimes(NONE, NONE, null, null);

  long on(int side) {
    return side == 0 ? first : side == 1 ? second : Objects.requireNonNullElse(third, NONE);
  }

  UnconfirmedExitTimes with(int side, long time, @Nullable SubjectId by) {
    return switch (side) {
      case 0 -> new UnconfirmedExitTimes(time, second, third, member);
      case 1 -> new UnconfirmedExitTimes(first, time, third, member);
      default ->
          time == NONE
              ? new UnconfirmedExitTimes(first, second, null, null)
              : new UnconfirmedExitTimes(first, second, time, by);
    };
  }

  UnconfirmedExitTimes swapped() {
    return new UnconfirmedExitTimes(second, first, third, member);
  }

  boolean confirmed() {
    return equals(CONFIRMED);
  }
}
