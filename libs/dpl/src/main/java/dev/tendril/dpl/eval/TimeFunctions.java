package dev.tendril.dpl.eval;

import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.model.EpochMicros;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Evaluates DPL's date and time functions in memory. */
final class TimeFunctions {
  private static final long DAY = 86_400_000_000L;

  /** Buckets count from 0001-01-01, a Monday, so that weekly buckets start on Mondays. */
  private static final long ORIGIN = EpochMicros.of(DplTimeRules.FIRST);

  private TimeFunctions() {}

  static @Nullable Instant shift(Instant time, double seconds) {
    return Math.abs(seconds) < DplTimeRules.LONGEST
        ? inRange(time.plus(DplTimeRules.micros(seconds), ChronoUnit.MICROS))
        : null;
  }

  static double elapsed(Instant end, Instant start) {
    return (EpochMicros.of(end) - EpochMicros.of(start)) / 1e6;
  }

  static ExprEvaluator part(ExprEvaluator[] in, ChronoField field) {
    ExprEvaluator zone = zone(in, 1);
    return frame ->
        in[0].value(frame) instanceof Instant time && zone.value(frame) instanceof ZoneId id
            ? Double.valueOf(time.atZone(id).get(field))
            : null;
  }

  static ExprEvaluator bucket(ExprEvaluator[] in) {
    ExprEvaluator zone = zone(in, 2);
    return frame ->
        in[0].value(frame) instanceof Instant time
                && in[1].value(frame) instanceof Double seconds
                && zone.value(frame) instanceof ZoneId id
                && seconds >= 1e-6
                && seconds < DplTimeRules.LONGEST
            ? inRange(bucket(time, DplTimeRules.micros(seconds), id))
            : null;
  }

  /** Months count from a January, so that three are a quarter and twelve a calendar year. */
  static ExprEvaluator monthBucket(ExprEvaluator[] in) {
    ExprEvaluator zone = zone(in, 2);
    return frame -> {
      if (!(in[0].value(frame) instanceof Instant time
          && in[1].value(frame) instanceof Double months
          && zone.value(frame) instanceof ZoneId id)) {
        return null;
      }
      YearMonth month = YearMonth.from(time.atZone(id));
      int into = Math.floorMod(month.getLong(ChronoField.PROLEPTIC_MONTH), months.intValue());
      return inRange(month.minusMonths(into).atDay(1).atStartOfDay(id).toInstant());
    };
  }

  /** The start of the time's bucket. Short buckets keep the UTC offset, so DST merges no two. */
  private static Instant bucket(Instant time, long width, ZoneId zone) {
    LocalDateTime local = LocalDateTime.ofInstant(time, zone);
    long into = Math.floorMod(EpochMicros.of(local.toInstant(ZoneOffset.UTC)) - ORIGIN, width);
    return width < DAY
        ? time.minus(into, ChronoUnit.MICROS)
        : local.minus(into, ChronoUnit.MICROS).atZone(zone).withLaterOffsetAtOverlap().toInstant();
  }

  private static ExprEvaluator zone(ExprEvaluator[] in, int index) {
    return index < in.length ? in[index] : frame -> ZoneOffset.UTC;
  }

  private static @Nullable Instant inRange(Instant time) {
    return time.isAfter(DplTimeRules.FIRST) && time.isBefore(DplTimeRules.LAST) ? time : null;
  }
}
