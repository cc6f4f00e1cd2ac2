package dev.tendril.dpl.movement;

import static dev.tendril.dpl.movement.PeriodFilter.NEVER;

import com.google.common.collect.ImmutableList;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.EpochMicros;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A column of STOPS, TRIPS or VISITS, other than {@code id}, with the way to get its value. */
public record MovementColumn<T>(String name, DplType type, Function<T, @Nullable Object> value) {
  public static final String TOP_SPEED = "topSpeed";

  public static final List<MovementColumn<DetectedStop>> STOPS =
      ImmutableList.<MovementColumn<DetectedStop>>builder()
          .addAll(period(DetectedStop::started, DetectedStop::ended))
          .add(new MovementColumn<>("location", DplType.POINT, DetectedStop::location))
          .build();

  public static final List<MovementColumn<DetectedTrip>> TRIPS =
      ImmutableList.<MovementColumn<DetectedTrip>>builder()
          .addAll(period(DetectedTrip::started, DetectedTrip::ended))
          .add(new MovementColumn<>("distance", DplType.DISTANCE, DetectedTrip::distance))
          .add(new MovementColumn<>("origin", DplType.POINT, DetectedTrip::origin))
          .add(new MovementColumn<>("destination", DplType.POINT, DetectedTrip::destination))
          .add(new MovementColumn<>(TOP_SPEED, DplType.NUMBER, DetectedTrip::topSpeed))
          .build();

  public static final List<MovementColumn<VisitDetector.Visit>> VISITS =
      ImmutableList.<MovementColumn<VisitDetector.Visit>>builder()
          .add(new MovementColumn<>("zone", DplType.TEXT, VisitDetector.Visit::zone))
          .addAll(period(VisitDetector.Visit::started, VisitDetector.Visit::ended))
          .build();

  private static <T> List<MovementColumn<T>> period(
      ToLongFunction<T> started, ToLongFunction<T> ended) {
    return List.of(
        new MovementColumn<>(
            "started", DplType.TIME, row -> EpochMicros.toInstant(started.applyAsLong(row))),
        new MovementColumn<>(
            "ended",
            DplType.TIME,
            row ->
                ended.applyAsLong(row) == NEVER
                    ? null
                    : EpochMicros.toInstant(ended.applyAsLong(row))),
        new MovementColumn<>(
            "duration",
            DplType.DURATION,
            row ->
                ended.applyAsLong(row) == NEVER
                    ? null
                    : (ended.applyAsLong(row) - started.applyAsLong(row)) / 1e6));
  }
}
