package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.model.EpochMicros;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * BUCKET in UTC as one division, for times that need no check of their range. Rows can be grouped
 * by the bucket's number, so that its start is worked out once for each group.
 *
 * @param time the SQL of the time, in microseconds
 * @param width in microseconds
 */
record NumberedBucket(String time, long width, SqlParameters bindings) {
  /** Whether it is right for all these times. SQL's division rounds a negative number upwards. */
  static boolean suits(Instant earliest, Instant latest, long width) {
    return !earliest.isBefore(Instant.EPOCH)
        && earliest.isAfter(DplTimeRules.FIRST.plus(width, ChronoUnit.MICROS))
        && latest.isBefore(DplTimeRules.LAST);
  }

  String number() {
    String shifted = offset() == 0 ? time : "(%s + %s)".formatted(time, bindings.integer(offset()));
    return "(%s // %s)".formatted(shifted, bindings.integer(width));
  }

  String start(String number) {
    return "(%s * %s - %s)".formatted(number, bindings.integer(width), bindings.integer(offset()));
  }

  /** How far into its bucket 1970 begins, since buckets count from the year 1. */
  private long offset() {
    return -EpochMicros.of(DplTimeRules.FIRST) % width;
  }
}
