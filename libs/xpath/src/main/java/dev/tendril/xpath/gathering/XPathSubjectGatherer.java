package dev.tendril.xpath.gathering;

import dev.tendril.model.BadInputException;
import dev.tendril.model.SubjectId;
import dev.tendril.xpath.language.CompiledXPath;
import dev.tendril.xpath.language.XPathBudget;
import dev.tendril.xpath.language.XPathInputSubtree;
import dev.tendril.xpath.language.XPathLimitException;
import dev.tendril.xpath.tree.HierarchyBranch;
import dev.tendril.xpath.tree.HierarchyPath;
import dev.tendril.xpath.tree.StalenessCutoffs;
import dev.tendril.xpath.tree.SubjectLeaf;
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
 * Collects the subjects that one XPath query needs from this instance, its cache and other
 * instances, into one tree. The query runs whole on that tree, so no partial results are merged.
 */
public final class XPathSubjectGatherer {
  /** Access to the instances that own other subtrees, and to the change log. */
  public interface RemoteOwners {
    /** Queries an owner, with a timeout. A limit or input exception means a bad query. */
    CompletableFuture<SubtreeQuery.Answers> ask(String owner, List<SubtreeQuery> subqueries);

    /** Reads the changes from the given change log number to the end of the log. */
    HierarchyDelta since(long number);
  }

  /** The gathered tree, and the subtrees that were requested, read from cache, or not answered. */
  public record Result(
      HierarchyBranch tree,
      List<HierarchyPath> asked,
      List<HierarchyPath> cached,
      List<HierarchyPath> missing) {}

  private final LocalHierarchyStore store;
  private final RemoteOwners others;
  private final Instant now;
  private final StalenessCutoffs staleness;
  private final XPathBudget budget;
  private long weight;

  /** The local store and the remote owners must have applied all changes up to {@code now}. */
  public XPathSubjectGatherer(
      LocalHierarchyStore store,
      RemoteOwners others,
      Instant now,
      StalenessCutoffs staleness,
      XPathBudget budget) {
    this.store = store;
    this.others = others;
    this.now = now;
    this.staleness = staleness;
    this.budget = budget;
  }

  public Result gather(List<XPathInputSubtree> scopes, SubtreeMap<String> owners, Duration maxAge) {
    SubtreeFetchPlanner plan = new SubtreeFetchPlanner(store.share(), owners);
    for (XPathInputSubtree scope : scopes) {
      plan.add(scope, maxAge.isZero() ? List.of() : store.cache.find(scope, now.minus(maxAge)));
      budget.spend(owners.places().size());
    }
    return plan.isLocal()
        ? new Result(store.version().tree(), List.of(), List.of(), List.of())
        : assemble(plan);
  }

  private Result assemble(SubtreeFetchPlanner plan) {
    Map<String, CompletableFuture<SubtreeQuery.Answers>> calls = new LinkedHashMap<>();
    plan.byOwner.forEach((owner, subqueries) -> calls.put(owner, others.ask(owner, subqueries)));

    // A subject that moved may appear twice. Older copies are added first, so newer ones win.
    Map<SubjectId, SubjectLeaf> subjects = new HashMap<>();
    plan.cached.sort(Comparator.comparing(reuse -> reuse.piece().at));
    plan.cached.forEach(reuse -> add(select(reuse.subquery(), reuse.piece().tree), subjects));

    SortedSet<Long> numbers = new TreeSet<>();
    LocalHierarchyStore.Snapshot own = store.version();
    for (SubtreeQuery subquery : plan.held) {
      add(select(subquery, own.tree()), subjects);
      numbers.add(own.number());
    }

    List<HierarchyPath> asked = new ArrayList<>();
    List<HierarchyPath> missing = new ArrayList<>();
    plan.byOwner.forEach(
        (owner, subqueries) -> {
          SubtreeQuery.Answers answers = await(Objects.requireNonNull(calls.get(owner)));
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
      // The owners answered at different log numbers, so a subject that moved between them may be
      // missing. Applying all changes since the earliest number makes the tree consistent.
      HierarchyDelta delta = others.since(numbers.first());
      delta.touched().forEach(subjects::remove);
      add(delta.present(), subjects);
    }
    return new Result(
        HierarchyBranch.of(subjects.values()),
        asked.stream().sorted().toList(),
        places(plan.cached.stream().map(SubtreeFetchPlanner.CacheHit::subquery)),
        missing.stream().distinct().sorted().toList());
  }

  private List<SubjectLeaf> select(SubtreeQuery subquery, HierarchyBranch tree) {
    var test = CompiledXPath.filter(subquery.filter(), store.levels, staleness, budget);
    return subquery.region().subjects(tree, test);
  }

  private void add(List<SubjectLeaf> found, Map<SubjectId, SubjectLeaf> subjects) {
    for (SubjectLeaf subject : found) {
      weight += subjects.put(subject.key(), subject) == null ? subject.weight() : 0;
    }
    LocalHierarchyStore.checkWeight(weight);
    budget.spend(found.size());
  }

  private void remember(SubtreeQuery subquery, List<SubjectLeaf> found, long number) {
    if (SubjectLeaf.weight(found) <= RemoteSubtreeCache.CAPACITY) {
      store.cache.put(new RemoteSubtreeCache.Entry(subquery, now, found), number);
    }
  }

  private static List<HierarchyPath> places(Stream<SubtreeQuery> subqueries) {
    return subqueries.map(subquery -> subquery.region().place()).sorted().toList();
  }

  /** Waits for an owner's answer; null if it failed for a reason other than the query. */
  private static SubtreeQuery.@Nullable Answers await(
      CompletableFuture<SubtreeQuery.Answers> call) {
    try {
      return call.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof XPathLimitException
          || e.getCause() instanceof BadInputException) {
        throw (RuntimeException) e.getCause();
      }
      return null;
    }
  }
}
