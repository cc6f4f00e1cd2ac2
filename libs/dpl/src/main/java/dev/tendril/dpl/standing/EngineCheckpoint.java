package dev.tendril.dpl.standing;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The records from which another process can resume an engine. Times are in microseconds. */
public final class EngineCheckpoint {
  private EngineCheckpoint() {}

  /**
   * The engine's clock, which the hub advances with periodic events called ticks.
   *
   * @param healthy the elapsed time summed from ticks, which excludes outages
   * @param wall the wall-clock time of the last tick
   * @param backlogs the sources that had a backlog at that tick, with their types, case-folded
   * @param caughtUp the wall-clock time of the last tick with no backlog; null if that is {@code
   *     wall}
   * @param pauses one for each group of sources, in the order of the groups' numbers
   */
  public record Clock(
      long healthy,
      long wall,
      Map<String, String> backlogs,
      @Nullable Long caughtUp,
      List<Pause> pauses) {
    /** A clock that 0.1.0 saved has only the first two fields. */
    public Clock(
        long healthy,
        long wall,
        @Nullable Map<String, String> backlogs,
        @Nullable Long caughtUp,
        @Nullable List<Pause> pauses) {
      this.healthy = healthy;
      this.wall = wall;
      this.backlogs = backlogs == null ? Map.of() : backlogs;
      this.caughtUp = caughtUp;
      this.pauses = pauses == null ? List.of() : pauses;
    }

    public Clock(long healthy, long wall) {
      this(healthy, wall, Map.of(), null, List.of());
    }
  }

  /**
   * The sources that some subjects report through. With none listed, they may report through any
   * source of {@code type} or, if that is null, through any at all.
   */
  public record SourceGroup(@Nullable String type, Set<String> sources) {}

  /** How long, in all, backlogs have paused the time of a group's subjects. */
  public record Pause(SourceGroup group, long micros) {}

  /**
   * One subject, with just the items that the query reads.
   *
   * @param anchor the clock's healthy time, less its group's pause, when its newest reading arrived
   * @param heldUp how long an outage delayed that reading
   * @param windows the samples of each window of the plan
   * @param heard the time of its newest non-static value, if its type has static properties
   * @param jump the previous position, while a second reading has yet to confirm the newest
   * @param sourceGroup its group's index in the clock's pauses; null if 0.1.0 saved it
   * @param lineStart the position before the newest, if the query has CROSSES
   */
  public record Subject(
      SubjectState state,
      long anchor,
      long heldUp,
      List<List<Sample>> windows,
      @Nullable SubjectRelayState custody,
      @Nullable Accuracy accuracy,
      @Nullable Long heard,
      @Nullable PreviousPosition jump,
      @Nullable Integer sourceGroup,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Fix lineStart) {}

  /** A position with its accuracy in metres, and its time. */
  public record Fix(double lat, double lon, double accuracy, long time) {
    Fix(Point at, double accuracy, long time) {
      this(at.lat(), at.lon(), accuracy, time);
    }

    Point point() {
      return new Point(lat, lon);
    }
  }

  /** The position before a suspiciously distant new one, and the time until which it is trusted. */
  public record PreviousPosition(
      String item, double lat, double lon, double accuracy, long trustedUntil) {}

  /** The accuracy that came with the position in an item. */
  public record Accuracy(String item, double metres) {}

  /**
   * One reading's value in a sliding window.
   *
   * @param time the reading's effective time, which is never later than its arrival
   * @param stated the time that the reading stated, by which a correction identifies it
   */
  public record Sample(long time, long stated, Object value) {}

  /** A saved result row, its subjects in FROM's order. With none, it means that Self is silent. */
  public record Row(List<SubjectId> subjects, SavedRowState state) {}
}
