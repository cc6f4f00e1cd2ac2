package dev.tendril.xpath.gathering;

import dev.tendril.model.SubjectId;
import dev.tendril.xpath.language.Budget;
import dev.tendril.xpath.language.Stopped;
import dev.tendril.xpath.language.XPath;
import dev.tendril.xpath.tree.Branch;
import dev.tendril.xpath.tree.Levels;
import dev.tendril.xpath.tree.Staleness;
import dev.tendril.xpath.tree.Subject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All that one instance has of one hierarchy: the subjects of its share, and its cache. */
public final class Holding {
  /** The held subjects as they were at one number of the change log. */
  record Version(long number, Branch tree) {}

  /** The most subjects that one query may bring together. */
  static final int MOST_GATHERED = 1_000_000;

  final Levels levels;
  final Cache cache;
  private final Partition<Boolean> share;
  private final Map<SubjectId, Subject> subjects = new HashMap<>();
  private volatile Version version;

  /**
   * Loads a share.
   *
   * @param all passes each subject of the hierarchy, as it is at the number, to its argument
   */
  public Holding(
      Levels levels, Partition<Boolean> share, long number, Consumer<Consumer<Subject>> all) {
    this.levels = levels;
    this.share = share;
    cache = new Cache(number);
    if (!isEmpty()) {
      all.accept(this::keep);
    }
    version = new Version(number, Branch.of(subjects.values()));
  }

  /** Where it holds the subjects. */
  public Partition<Boolean> share() {
    return share;
  }

  /** Whether its share is nothing at all. */
  private boolean isEmpty() {
    return !share.places().containsValue(true);
  }

  public long number() {
    return version.number;
  }

  public synchronized int size() {
    return subjects.size();
  }

  /** Takes the changes since {@link #number}. Running queries keep the version that they have. */
  public synchronized void apply(Delta delta) {
    if (delta.revised()) {
      cache.revised(delta.number());
    }
    List<Subject> gone =
        delta.touched().stream().map(subjects::remove).filter(Objects::nonNull).toList();
    List<Subject> come = delta.present().stream().filter(this::keep).toList();
    version = new Version(delta.number(), version.tree.with(gone, come));
  }

  public void expireCache(Instant now) {
    cache.expire(now);
  }

  /** Answers another instance; null if something that it asks for is not held here. */
  public Subquery.@Nullable Answers answer(
      List<Subquery> subqueries, Staleness staleness, Budget budget) {
    if (!subqueries.stream().allMatch(subquery -> share.isAll(subquery.region(), true))) {
      return null;
    }
    Version now = version;
    List<List<Subject>> answers = new ArrayList<>();
    long weight = 0;
    for (Subquery subquery : subqueries) {
      List<Subject> found =
          subquery
              .region()
              .subjects(now.tree, XPath.filter(subquery.filter(), levels, staleness, budget));
      answers.add(found);
      weight += Subject.weight(found);
      fit(weight);
    }
    return new Subquery.Answers(now.number, answers);
  }

  /** Refuses to bring subjects of this {@link Subject#weight()} together, if it is too much. */
  public static void fit(long weight) {
    if (weight > MOST_GATHERED) {
      throw Stopped.past("1,000,000 gathered subjects, or fewer large ones");
    }
  }

  Version version() {
    return version;
  }

  private boolean keep(Subject subject) {
    boolean held = share.at(subject.parent());
    if (held) {
      subjects.put(subject.key(), subject);
    }
    return held;
  }
}
