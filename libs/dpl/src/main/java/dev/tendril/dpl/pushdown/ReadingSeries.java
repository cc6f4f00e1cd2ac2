package dev.tendril.dpl.pushdown;

import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.UnsentReadingBounds;
import dev.tendril.model.ValueKind;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One subject's readings that carry the same items. Each supersedes the earlier ones, so only the
 * newest is kept while they are held back from the hub.
 *
 * @param <O> where a reading came from
 */
final class ReadingSeries<O> {
  private static final Duration LEAST_BREAK = Duration.ofSeconds(5);
  private static final Duration PARKED = Duration.ofMinutes(5);

  final String source;

  /** All series of the same subject, including this one. */
  final List<ReadingSeries<O>> siblings;

  O origin;
  Reading newest;
  Instant heard;

  /** Whether the newest reading has been sent to the hub. */
  boolean sent;

  /** The promise about withheld readings (the "hold") last sent to the hub, if any. */
  @Nullable UnsentReadingBounds hold;

  /** The last sent reading's own time; {@link #sentAt} is the agent's clock when it was sent. */
  Instant sentTime;

  Instant sentAt;

  /** The ids of the hub's tasks (query filters) that the hold proves the subject cannot match. */
  Set<String> rulesOut = Set.of();

  Duration beat = ReadingHoldBackGate.HEARTBEAT;
  @Nullable GeoDisc home;

  /** By task id, when the readings stopped being possible matches; MAX while they still are. */
  final Map<String, Instant> left = new HashMap<>(2);

  private Duration interval = ReadingHoldBackGate.HEARTBEAT;
  private @Nullable Point resting;
  private Instant restingSince;

  ReadingSeries(
      String source, List<ReadingSeries<O>> siblings, O origin, Reading first, Instant now) {
    this.source = source;
    this.siblings = siblings;
    this.origin = origin;
    newest = first;
    heard = now;
    sentTime = first.time();
    sentAt = now;
    restingSince = first.time();
  }

  /** Whether the values have this series' item names and kinds. The hub may reject a new kind. */
  boolean takes(ItemValues values) {
    Map<String, Object> own = newest.values().map();
    return own.size() == values.map().size()
        && own.entrySet().stream()
            .allMatch(
                item -> {
                  Object other = values.get(item.getKey());
                  return other != null && ValueKind.of(other) == ValueKind.of(item.getValue());
                });
  }

  boolean sharesItemsWith(ItemValues values) {
    return newest.values().map().keySet().stream().anyMatch(item -> values.get(item) != null);
  }

  boolean siblingRulesOut(String task) {
    return siblings.stream().anyMatch(other -> other != this && other.rulesOut.contains(task));
  }

  /** Whether a long gap precedes {@code next}; the sensor may have bypassed the agent then. */
  boolean breaksBefore(Reading next) {
    Duration gap = Duration.between(newest.time(), next.time());
    return gap.compareTo(LEAST_BREAK) > 0 && gap.compareTo(interval.multipliedBy(3)) > 0;
  }

  void take(O from, Reading next, Instant now) {
    interval = Duration.between(newest.time(), next.time());
    origin = from;
    newest = next;
    heard = now;
    sent = false;
  }

  List<Point> points() {
    return newest.values().points();
  }

  /** The newest reading's accuracy in metres; 0 if it has none. */
  double accuracy() {
    return PositionAccuracy.accuracy(newest.values(), ItemValues.LOCATION);
  }

  /** Updates the disc that the subject moves in. The disc shrinks again once the subject parks. */
  void updateHome(MovementAreaTracker areas) {
    List<Point> points = points();
    if (points.isEmpty()) {
      return;
    }
    Point point = points.get(0);
    if (resting == null || resting.distanceTo(point) > MovementAreaTracker.NARROWEST / 2) {
      resting = point;
      restingSince = newest.time();
    } else if (home != null
        && home.radius() > MovementAreaTracker.NARROWEST
        && Duration.between(restingSince, newest.time()).compareTo(PARKED) > 0) {
      areas.leave(home);
      home = null;
    }
    home = areas.follow(home, point, Math.min(accuracy(), MovementAreaTracker.NARROWEST / 2));
  }
}
