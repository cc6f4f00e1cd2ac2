package dev.tendril.dpl.pushdown;

import dev.tendril.model.GeoDisc;
import dev.tendril.model.Point;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The hub's side of the stream that tells one agent where readings are needed. Those regions reveal
 * where subscribers are, so they are sent only for areas {@link #verifyAreas verified} to contain
 * the agent's subjects. Elsewhere the agent must send every reading.
 */
public final class TaskStreamSession implements AutoCloseable {
  /** Tolerance in metres: an agent requests a new area before the hub has a reading from it. */
  private static final double LEEWAY = 50;

  private final AgentSensorAreas coverage;
  private final Set<GeoDisc> unverified;
  private final Instant opened;
  private final TaskStreamCodec stream = new TaskStreamCodec();
  private @Nullable TaskAssignment lastSent;
  private Set<String> sources = Set.of();
  private List<UploadedTask> uploads = List.of();
  private boolean outdated = true;
  private Instant lastWrite;

  public TaskStreamSession(AgentSensorAreas coverage, Instant now) {
    this.coverage = coverage;
    unverified = new LinkedHashSet<>(coverage.areas());
    opened = now;
    lastWrite = now;
  }

  /** Sets the sources that this agent relays, and its uploaded tasks. */
  public void setSources(Set<String> names, List<UploadedTask> others) {
    outdated |= !names.equals(sources);
    sources = names;
    uploads = others;
  }

  /** Accepts each area that the agent claims if one of its site's stored positions is near it. */
  public void verifyAreas(Supplier<List<Point>> positions) {
    if (!unverified.isEmpty()) {
      for (Point position : positions.get()) {
        GeoDisc around = new GeoDisc(position, LEEWAY);
        outdated |= unverified.removeIf(area -> DiscGeometry.overlap(area, around));
      }
    }
  }

  /** Records the planner's changes. Call it even while the stream cannot be written to. */
  public void noteChanges(Predicate<AgentSensorAreas> changes) {
    outdated = outdated || changes.test(coverage);
  }

  /**
   * Returns the next bytes to send, possibly none. The planner must be up to date, because a
   * keep-alive tells the agent that its tasks are still valid.
   */
  public byte[] next(PushdownPlanner planner, Instant now) {
    TaskAssignment next = (outdated || lastSent == null ? assign(planner) : lastSent).with(uploads);
    outdated = false;
    boolean news = !next.equals(lastSent);
    if (!news && Duration.between(lastWrite, now).abs().compareTo(TaskStreamCodec.KEEP_ALIVE) < 0) {
      return new byte[0];
    }
    lastSent = next;
    lastWrite = now;
    return news ? stream.event(next) : stream.keepAlive();
  }

  public AgentSensorAreas coverage() {
    return coverage;
  }

  public @Nullable TaskAssignment lastSent() {
    return lastSent;
  }

  public boolean expired(Instant now) {
    return now.isAfter(opened.plus(TaskStreamCodec.MAX_AGE));
  }

  @Override
  public void close() {
    stream.close();
  }

  private TaskAssignment assign(PushdownPlanner planner) {
    List<GeoDisc> areas =
        coverage.areas().stream().filter(area -> !unverified.contains(area)).toList();
    TaskAssignment plain = planner.assign(sources::contains, new AgentSensorAreas(areas));
    List<PushdownTask> tasks = plain.tasks().stream().map(task -> task.alsoIn(unverified)).toList();
    return new TaskAssignment(plain.sources(), tasks, plain.uploads());
  }
}
