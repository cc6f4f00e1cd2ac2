package dev.tendril.dpl.pushdown;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The hub's end of one agent's call for its tasks. */
public final class Line implements AutoCloseable {
  private final Post post;
  private final Instant opened;
  private final TaskStream stream = new TaskStream();
  private @Nullable Assignment told;
  private Set<String> sources = Set.of();
  private List<Upload> uploads = List.of();
  private boolean outdated = true;
  private Instant spoke;

  public Line(Post post, Instant now) {
    this.post = post;
    opened = now;
    spoke = now;
  }

  /** Takes the names of the sources whose readings pass this agent, and its uploaded tasks. */
  public void serves(Set<String> names, List<Upload> others) {
    outdated |= !names.equals(sources);
    sources = names;
    uploads = others;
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
    Assignment next =
        (outdated || told == null ? planner.assign(sources::contains, post) : told).with(uploads);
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
}
