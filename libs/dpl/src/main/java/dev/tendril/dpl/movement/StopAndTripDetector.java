package dev.tendril.dpl.movement;

import static dev.tendril.dpl.movement.PeriodFilter.NEVER;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Divides a track into stops and the trips between them, and passes on one of the two. */
public final class StopAndTripDetector implements TrackAnalyser, StayFinder.Listener {
  private final StayRule rule;
  private final PeriodFilter wanted;
  private final @Nullable Consumer<DetectedStop> stops;
  private final @Nullable Consumer<DetectedTrip> trips;
  private final StayFinder stays;
  private final WildFixFilter wildFixes;

  /** The current stop. It stays open during a movement, until that proves to be a trip. */
  private @Nullable DetectedStop stop;

  private @Nullable DetectedTrip movement;
  private @Nullable TrackFix lastPlace;
  private long knownUntil = Long.MIN_VALUE;

  /** Only the rows up to the first stop can depend on fixes before those given. */
  private long firstStopStarted = NEVER;

  private long firstStopEnded = NEVER;

  private StopAndTripDetector(
      StayRule rule,
      PeriodFilter wanted,
      boolean cutOff,
      @Nullable Consumer<DetectedStop> stops,
      @Nullable Consumer<DetectedTrip> trips) {
    this.rule = rule;
    this.wanted = wanted;
    this.stops = stops;
    this.trips = trips;
    stays = new StayFinder(rule, this);
    wildFixes = new WildFixFilter(rule, cutOff, stays::add);
  }

  /** Finds stops. {@code cutOff} says that the track may have fixes before those given. */
  public static TrackAnalyser ofStops(
      StayRule rule, PeriodFilter wanted, boolean cutOff, Consumer<DetectedStop> stops) {
    return new StopAndTripDetector(rule, wanted, cutOff, stops, null);
  }

  /** Like {@link #ofStops}, for trips. */
  public static TrackAnalyser ofTrips(
      StayRule rule, PeriodFilter wanted, boolean cutOff, Consumer<DetectedTrip> trips) {
    return new StopAndTripDetector(rule, wanted, cutOff, null, trips);
  }

  @Override
  public void add(TrackFix fix) {
    wildFixes.add(fix);
  }

  @Override
  public void finish() {
    wildFixes.finish();
    stays.finish();
    endMovement(null);
    endStop();
  }

  @Override
  public boolean needsEarlier() {
    return wanted.mayAdmitUpTo(firstStopStarted, stops == null ? firstStopStarted : firstStopEnded);
  }

  @Override
  public boolean needsLater() {
    return knownUntil < wanted.to()
        || (stops != null && stop != null && wanted.mayAdmitOpen(stop.started(), stop.ended()))
        || (trips != null
            && movement != null
            && wanted.mayAdmitOpen(movement.started(), knownUntil));
  }

  @Override
  public void rested(List<TrackFix> fixes, TrackFix place) {
    endMovement(place);
    if (stop == null) {
      stop = new DetectedStop(fixes.get(0));
      firstStopStarted = Math.min(firstStopStarted, stop.started());
    }
    stop.extend(fixes);
    lastPlace = place;
    knownUntil = stop.ended();
  }

  @Override
  public void moved(TrackFix from, TrackFix to) {
    if (movement == null) {
      movement = new DetectedTrip(rule.radius(), lastPlace == null ? from : lastPlace, from);
    }
    movement.add(to);
    knownUntil = to.time();
    if (movement.wentFar()) {
      endStop();
    }
  }

  private void endMovement(@Nullable TrackFix place) {
    DetectedTrip ending = movement;
    if (ending == null) {
      return;
    }
    movement = null;
    ending.arrive(place);
    if (ending.wentFar() || (lastPlace != null && place != null && ending.endedElsewhere())) {
      endStop();
      if (trips != null && wanted.admits(ending.started(), ending.ended())) {
        trips.accept(ending);
      }
    }
  }

  private void endStop() {
    if (stop != null) {
      firstStopEnded = Math.min(firstStopEnded, stop.ended());
      if (stops != null && wanted.admits(stop.started(), stop.ended())) {
        stops.accept(stop);
      }
      stop = null;
    }
  }
}
