package dev.tendril.xpath.gathering;

import dev.tendril.model.Invalid;
import dev.tendril.model.SubjectId;
import dev.tendril.xpath.language.Budget;
import dev.tendril.xpath.language.Scope;
import dev.tendril.xpath.language.Stopped;
import dev.tendril.xpath.language.XPath;
import dev.tendril.xpath.tree.Branch;
import dev.tendril.xpath.tree.Place;
import dev.tendril.xpath.tree.Staleness;
import dev.tendril.xpath.tree.Subject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings together the subjects that one query needs, as a tree to run it on. The query itself is
 * never split, so no axis, position or aggregate needs a rule for merging partial answers.
 */
public final class Gathering {
  /** The world beyond this instance. */
  public interface Others {
    /** Fails with {@link Stopped} or {@link Invalid} if the query is at fault, and in time. */
    CompletableFuture<Subquery.Answers> ask(String owner, List<Subquery> subqueries);

    /** The changes from a number of the change log to its end. */
    Delta since(long number);
  }

  /**
   * What was gathered, and the subtrees that were asked for, found in the cache, or asked for in
   * vain.
   */
  public record Gathered(Branch tree, List<Place> asked, List<Place> cached, List<Place> missing) {}

  private final Holding holding;
  private final Others others;
  private final Instant now;
  private final Staleness staleness;
  private final Budget budget;
  private long weight;

  /** Everything that the holding and the owners have must be as new as {@code now}. */
  public Gathering(
      Holding holding, Others others, Instant now, Staleness staleness, Budget budget) {
    this.holding = holding;
    this.others = others;
    this.now = now;
    this.staleness = staleness;
    this.budget = budget;
  }

  public Gathered gather(List<Scope> scopes, Partition<String> owners, Duration maxAge) {
    Plan plan = new Plan(holding.share(), owners);
    for (Scope scope : scopes) {
      plan.add(scope, maxAge.isZero() ? List.of() : holding.cache.find(scope, now.minus(maxAge)));
      budget.spend(owners.places().size());
    }
    return plan.isLocal()
        ? new Gathered(holding.version().tree(), List.of(), List.of(), List.of())
        : assemble(plan);
  }

  private Gathered assemble(Plan plan) {
    Map<String, CompletableFuture<Subquery.Answers>> calls = new LinkedHashMap<>();
    plan.byOwner.forEach((owner, subqueries) -> calls.put(owner, others.ask(owner, subqueries)));

    // A subject that moved may turn up twice. Older sightings go in first, and are overwritten.
    Map<SubjectId, Subject> subjects = new HashMap<>();
    plan.cached.sort(Comparator.comparing(reuse -> reuse.piece().at));
    plan.cached.forEach(reuse -> add(select(reuse.subquery(), reuse.piece().tree), subjects));

    SortedSet<Long> numbers = new TreeSet<>();
    Holding.Version own = holding.version();
    for (Subquery subquery : plan.held) {
      add(select(subquery, own.tree()), subjects);
      numbers.add(own.number());
    }

    List<Place> asked = new ArrayList<>();
    List<Place> missing = new ArrayList<>();
    plan.byOwner.forEach(
        (owner, subqueries) -> {
          Subquery.Answers answers = await(Objects.requireNonNull(calls.get(owner)));
          asked.addAll(places(subqueries.stream()));
          if (answers == null) {
            missing.addAll(places(subqueries.stream()));
            return;
          }
          numbers.add(answers.number());
          for (int i = 0; i < subqueries.size(); i++) {
            add(answers.subjects().get(i), subjects);
            remember(subqueries.get(i), answers.subjects().get(i), answers.number());
          }
        });

    if (numbers.size() > 1) {
      // Between two owners' numbers a subject may have left one for the other, and be in neither
      // answer. With all that has changed since the earlier, the tree is that of a single moment.
      Delta delta = others.since(numbers.first());
      delta.touched().forEach(subjects::remove);
      add(delta.present(), subjects);
    }
    return new Gathered(
        Branch.of(subjects.values()),
        asked.stream().sorted().toList(),
        places(plan.cached.stream().map(Plan.Reuse::subquery)),
        missing.stream().distinct().sorted().toList());
  }

  private List<Subject> select(Subquery subquery, Branch tree) {
    return subquery
        .region()
        .subjects(tree, XPath.filter(subquery.filter(), holding.levels, staleness, budget));
  }

  private void add(List<Subject> found, Map<SubjectId, Subject> subjects) {
    for (Subject subject : found) {
      weight += subjects.put(subject.key(), subject) == null ? subject.weight() : 0;
    }
    Holding.fit(weight);
    budget.spend(found.size());
  }

  private void remember(Subquery subquery, List<Subject> found, long number) {
    if (Subject.weight(found) <= Cache.CAPACITY) {
      holding.cache.put(new Cache.Piece(subquery, now, found), number);
    }
  }

  private static List<Place> places(Stream<Subquery> subqueries) {
    return subqueries.map(subquery -> subquery.region().place()).sorted().toList();
  }

  /** Null if the owner did not answer. */
  private static Subquery.@Nullable Answers await(CompletableFuture<Subquery.Answers> call) {
    try {
      return call.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Stopped || e.getCause() instanceof Invalid) {
        throw (RuntimeException) e.getCause();
      }
      return null;
    }
  }
}
