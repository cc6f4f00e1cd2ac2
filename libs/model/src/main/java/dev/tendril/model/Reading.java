package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.marks.Marks;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What was known of one subject at one time.
 *
 * @param subject the bare id; the source gives the type
 * @param identity a hash of the source and the client's id, or else the values as sent. With the
 *     subject and the time it tells a resent reading from a new one, whatever an algorithm does.
 * @param marks null unless it came through an agent
 */
public record Reading(
    String subject,
    Instant time,
    long identity,
    Items values,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Marks marks) {

  public Reading(String subject, Instant time, long identity, Items values) {
    this(subject, time, identity, values, null);
  }

  public Reading with(Items other) {
    return new Reading(subject, time, identity, other, marks);
  }

  public Reading with(Marks other) {
    return new Reading(subject, time, identity, values, other);
  }

  /** Its marks, to add to. */
  public Marks marksOrNone() {
    return marks == null ? Marks.NONE : marks;
  }
}
