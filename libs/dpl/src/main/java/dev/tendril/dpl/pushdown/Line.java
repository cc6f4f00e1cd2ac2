package dev.tendril.dpl.pushdown;

import dev.tendril.model.Point;
import dev.tendril.model.marks.Disc;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The hub's end of one agent's call for its tasks. Regions show where subscribers are, so an area
 * gets its own only once it is {@link #prove proven}. Until then all readings in it are wanted.
 */
public final class Line implements AutoCloseable {
  /** In metres. A subject calls for its next area before the hub has its first reading there. */
  private static final double LEEWAY = 50;

  private final Post post;
  private final Set<Disc> unproven;
  private final Instant opened;
  private final TaskStream stream = new TaskStream();
  private @Nullable Assignment told;
  private Set<String> sources = Set.of();
  private List<Upload> uploads = List.of();
  private boolean outdated = true;
  private Instant spoke;

  public Line(Post post, Instant now) {
    this.post = post;
    unproven = new LinkedHashSet<>(post.areas());
    opened = now;
    spoke = now;
  }

  /** Takes the names of the sources whose readings pass this agent, and its uploaded tasks. */
  public void serves(Set<String> names, List<Upload> others) {
    outdated |= !names.equals(sources);
    sources = names;
    uploads = others;
  }

  /** Takes the stored positions of the site's own subjects, which it asks for only if need be. */
  public void prove(Supplier<List<Point>> positions) {
    if (!unproven.isEmpty()) {
      List<Disc> around = positions.get().stream().map(it -> new Disc(it, LEEWAY)).toList();
      outdated |=
          unproven.removeIf(area -> around.stream().anyMatch(it -> Places.overlap(area, it)));
    }
  }

  /** Takes {@link Planner#takeChanges}, also while the agent cannot be written to. */
  public void note(Predicate<Post> changes) {
    outdated = outdated || changes.test(post);
  }

  /**
   * What to send now, which may be nothing. Call it only with a planner that is up to date, since a
   * pulse vouches for that.
   */
  public byte[] next(Planner planner, Instant now) {
    Assignment next = (outdated || told == null ? assign(planner) : told).with(uploads);
    outdated = false;
    boolean news = !next.equals(told);
    if (!news && Duration.between(spoke, now).abs().compareTo(TaskStream.PULSE) < 0) {
      return new byte[0];
    }
    told = next;
    spoke = now;
    return news ? stream.event(next) : stream.pulse();
  }

  public Post post() {
    return post;
  }

  public @Nullable Assignment told() {
    return told;
  }

  public boolean over(Instant now) {
    return now.isAfter(opened.plus(TaskStream.LIFE));
  }

  @Override
  public void close() {
    stream.close();
  }

  private Assignment assign(Planner planner) {
    Post proven = new Post(post.areas().stream().filter(it -> !unproven.contains(it)).toList());
    Assignment plain = planner.assign(sources::contains, proven);
    List<Task> tasks = plain.tasks().stream().map(task -> task.alsoIn(unproven)).toList();
    return new Assignment(plain.sources(), tasks, plain.uploads());
  }
}
