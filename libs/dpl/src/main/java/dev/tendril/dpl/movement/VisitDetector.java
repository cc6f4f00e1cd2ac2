package dev.tendril.dpl.movement;

import static dev.tendril.dpl.movement.PeriodFilter.NEVER;

import dev.tendril.dpl.movement.ZoneIndex.Zone;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** Finds a track's visits to zones, each from the first fix inside to the first fix outside. */
public final class VisitDetector implements TrackAnalyser {
  /** Times are microseconds since 1970. One under way ends {@link PeriodFilter#NEVER}. */
  public record Visit(String zone, long started, long ended) {}

  private final ZoneIndex zones;
  private final PeriodFilter wanted;
  private final Consumer<Visit> visits;
  private final Map<Zone, Long> insideSince = new HashMap<>();
  private List<Zone> inside = List.of();
  private long firstTime = NEVER;
  private long lastTime = Long.MIN_VALUE;

  /** The latest end of a visit that may have begun before the first fix. */
  private long earlyVisitsEnded = NEVER;

  public VisitDetector(ZoneIndex zones, PeriodFilter wanted, Consumer<Visit> visits) {
    this.zones = zones;
    this.wanted = wanted;
    this.visits = visits;
  }

  @Override
  public void add(TrackFix fix) {
    lastTime = fix.time();
    if (firstTime == NEVER) {
      firstTime = lastTime;
      earlyVisitsEnded = lastTime;
    }
    List<Zone> holding = zones.holding(fix.point());
    if (!holding.equals(inside)) {
      Set<Zone> left = new HashSet<>(inside);
      holding.forEach(left::remove);
      left.forEach(zone -> end(zone, lastTime));
      holding.forEach(zone -> insideSince.putIfAbsent(zone, lastTime));
      inside = holding;
    }
  }

  @Override
  public void finish() {
    List.copyOf(insideSince.keySet()).forEach(zone -> end(zone, NEVER));
  }

  @Override
  public boolean needsEarlier() {
    return wanted.mayAdmitUpTo(
        firstTime, insideSince.containsValue(firstTime) ? NEVER : earlyVisitsEnded);
  }

  @Override
  public boolean needsLater() {
    return lastTime < wanted.to()
        || insideSince.values().stream().anyMatch(since -> wanted.mayAdmitOpen(since, lastTime));
  }

  private void end(Zone zone, long time) {
    long started = Objects.requireNonNull(insideSince.remove(zone));
    if (started == firstTime) {
      earlyVisitsEnded = time;
    }
    if (wanted.admits(started, time)) {
      visits.accept(new Visit(zone.id, started, time));
    }
  }
}
