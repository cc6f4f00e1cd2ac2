package dev.tendril.view.aggregation;

import dev.tendril.model.SubjectId;
import org.jspecify.annotations.Nullable;

/**
 * The part of the lifelog in which all of a group's rows lie, so that counting it anew reads
 * little.
 *
 * @param subject null if they may be of several
 * @param first in microseconds, as {@code last} is
 */
public record Extent(@Nullable SubjectId subject, long first, long last) {
  public Extent with(Extent other) {
    return new Extent(
        subject != null && subject.equals(other.subject) ? subject : null,
        Math.min(first, other.first),
        Math.max(last, other.last));
  }
}
