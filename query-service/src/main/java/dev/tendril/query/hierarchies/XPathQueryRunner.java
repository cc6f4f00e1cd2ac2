package dev.tendril.query.hierarchies;

import dev.tendril.api.ApiException;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.BadInputException;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.RequestTimeParser;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.UnitConverter;
import dev.tendril.platform.ConditionPoller;
import dev.tendril.platform.OutageException;
import dev.tendril.query.hierarchies.QueryInstanceClient.RoutedXPathQuery;
import dev.tendril.query.hierarchies.QueryInstanceClient.XPathSubqueryRequest;
import dev.tendril.query.queries.QueryConcurrencyLimiter;
import dev.tendril.xpath.balancing.SubtreeClaim;
import dev.tendril.xpath.gathering.HierarchyDelta;
import dev.tendril.xpath.gathering.HierarchyDnsNames;
import dev.tendril.xpath.gathering.LocalHierarchyStore;
import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.gathering.SubtreeQuery;
import dev.tendril.xpath.gathering.XPathSubjectGatherer;
import dev.tendril.xpath.gathering.XPathSubjectGatherer.Result;
import dev.tendril.xpath.language.CompiledXPath;
import dev.tendril.xpath.language.XPathBudget;
import dev.tendril.xpath.results.XPathResultWriter;
import dev.tendril.xpath.tree.HierarchyBranch;
import dev.tendril.xpath.tree.HierarchyPath;
import dev.tendril.xpath.tree.StalenessCutoffs;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/**
 * Runs an XPath query: fetches the subtrees that it can reach, evaluates it, and writes JSON or
 * XML. The query is first forwarded to the instance that owns the smallest subtree containing them.
 */
@Component
final class XPathQueryRunner {
  private record ParsedQuery(
      RoutedXPathQuery routed,
      StoredHierarchy hierarchy,
      CompiledXPath xpath,
      TypeCatalog catalog) {}

  /** How long a query waits for a missing subtree to get a new owner. */
  private static final Duration HANDOVER_WAIT = Duration.ofSeconds(2);

  /** Just under the 20 seconds after which any call between services times out. */
  private static final Duration FORWARD_TIMEOUT = Duration.ofSeconds(19);

  private final HierarchyRepository hierarchies;
  private final QueryConcurrencyLimiter limiter;
  private final OwnedSubtreeCache subtrees;
  private final SubtreeOwnership ownership;
  private final SubtreeUsageMeter usage;
  private final QueryInstanceClient instances;
  private final HierarchyChangeReader changes;
  private final PastHierarchyBuilder history;
  private final LifelogReader lifelog;
  private final Clock clock;
  private final Duration limit;

  XPathQueryRunner(
      HierarchyRepository hierarchies,
      QueryConcurrencyLimiter limiter,
      OwnedSubtreeCache subtrees,
      SubtreeOwnership ownership,
      SubtreeUsageMeter usage,
      QueryInstanceClient instances,
      HierarchyChangeReader changes,
      PastHierarchyBuilder history,
      LifelogReader lifelog,
      Clock clock,
      @Value("${tendril.hierarchies.time-limit}") String limit) {
    this.hierarchies = hierarchies;
    this.limiter = limiter;
    this.subtrees = subtrees;
    this.ownership = ownership;
    this.usage = usage;
    this.instances = instances;
    this.changes = changes;
    this.history = history;
    this.lifelog = lifelog;
    this.clock = clock;
    this.limit = UnitConverter.duration(limit);
  }

  /** Returns the response body. A query that was already forwarded is not forwarded again. */
  String answer(RoutedXPathQuery routed, boolean forwarded) {
    TypeCatalog catalog = lifelog.catalog();
    StoredHierarchy hierarchy = hierarchies.get(routed.hierarchy(), routed.caller(), catalog);
    CompiledXPath xpath = CompiledXPath.parse(routed.query().xpath(), hierarchy.levels());
    var query = new ParsedQuery(routed, hierarchy, xpath, catalog);
    String asOf = routed.query().asOf();
    if (asOf != null) {
      return past(query, RequestTimeParser.parse(asOf));
    }
    SubtreeMap<SubtreeClaim> claims = ownership.claims(hierarchy);
    String owner = claims.at(xpath.ancestor()).owner();
    if (!forwarded && !owner.equals(instances.self())) {
      try {
        var reply =
            instances.call(owner, FORWARD_TIMEOUT, (http, peer) -> http.forward(peer, routed));
        return reply.join().body();
      } catch (CompletionException e) {
        if (e.getCause() instanceof RuntimeException refusal
            && !(refusal instanceof OutageException)) {
          throw refusal;
        }
        // The owner is unreachable, so answer here: any instance can fetch the others' subtrees.
      }
    }
    return answerNow(query, claims.map(SubtreeClaim::owner));
  }

  /** Answers another instance from the subtrees that this one holds. */
  SubtreeQuery.Answers answerSubqueries(XPathSubqueryRequest asked) {
    StoredHierarchy hierarchy = hierarchies.get(asked.hierarchy());
    LocalHierarchyStore store = subtrees.at(asked.number(), hierarchy, lifelog.catalog());
    // Below the calling instance's timeout, so a slow subquery does not look like an outage.
    XPathBudget budget = new XPathBudget(limit.dividedBy(2));
    SubtreeQuery.Answers answers =
        hierarchy.version() == asked.version()
            ? store.answer(asked.subqueries(), asked.staleness(), budget)
            : null;
    if (answers == null) {
      throw ApiException.conflict("This instance does not hold that subtree.");
    }
    return answers;
  }

  private String answerNow(ParsedQuery query, SubtreeMap<String> owners) {
    String age = query.routed.query().maxAge();
    Duration maxAge = age == null ? Duration.ZERO : UnitConverter.duration(age);
    return limiter.run(
        query.routed.caller(),
        () -> {
          XPathBudget budget = new XPathBudget(limit);
          SubtreeFetch attempt = new SubtreeFetch(query, maxAge, budget);
          Result gathered = attempt.gather(owners);
          for (int again = 0; again < 3 && attempt.awaitRetry(gathered.missing()); again++) {
            gathered = attempt.gather(attempt.owners());
          }
          String body = write(query, gathered, attempt.staleness, budget);
          usage.countQuery(query.hierarchy, query.xpath.ancestor(), budget.spent());
          return body;
        });
  }

  private String past(ParsedQuery query, Instant at) {
    if (!query.routed.caller().admin()) {
      throw ApiException.forbidden(
          "'asOf' needs an admin key, since it shows what was erased since.");
    }
    if (at.isAfter(clock.instant().plus(Duration.ofMinutes(1)))) {
      throw new BadInputException("'asOf' is in the future. Leave it out to query the present.");
    }
    return limiter.run(
        query.routed.caller(),
        () -> {
          XPathBudget budget = new XPathBudget(limit);
          HierarchyBranch tree = history.tree(query.hierarchy, query.xpath, at, budget);
          var staleness = StalenessCutoffs.at(at, query.hierarchy.type(), query.catalog);
          var gathered = new Result(tree, List.of(), List.of(), List.of());
          return write(query, gathered, staleness, budget);
        });
  }

  private String write(
      ParsedQuery query, Result gathered, StalenessCutoffs staleness, XPathBudget budget) {
    StoredHierarchy hierarchy = query.hierarchy;
    var value = query.xpath.evaluate(gathered.tree(), staleness, budget);
    var result = new XPathResultWriter(value, hierarchy.levels(), staleness);
    List<String> missing = hierarchy.paths(gathered.missing());
    var route =
        new XPathAnswer.XPathRoute(
            HierarchyDnsNames.of(hierarchy.name(), query.xpath.ancestor()),
            instances.self(),
            gathered.asked().size(),
            gathered.cached().size(),
            hierarchy.paths(gathered.asked()),
            hierarchy.paths(gathered.cached()));
    if (!query.routed.xml()) {
      return JsonMappers.TEXT.writeValueAsString(
          new XPathAnswer(result.hits(), result.value(missing), route, missing.isEmpty(), missing));
    }
    Map<String, Object> attributes = new LinkedHashMap<>();
    attributes.put("complete", missing.isEmpty());
    attributes.put("route", route.name());
    attributes.put("subqueries", route.subqueries());
    attributes.put("cacheHits", route.cacheHits());
    return result.xml(attributes, missing);
  }

  /** Fetches a query's subtrees. Repeated if a subtree was unavailable or changed its owner. */
  private final class SubtreeFetch implements XPathSubjectGatherer.RemoteOwners {
    private final ParsedQuery query;
    private final StoredHierarchy hierarchy;
    private final Duration maxAge;
    private final XPathBudget budget;
    private final Instant now = clock.instant();
    private final long number = lifelog.head();
    private final StalenessCutoffs staleness;
    private SubtreeMap<String> assumed = SubtreeMap.whole("");

    SubtreeFetch(ParsedQuery query, Duration maxAge, XPathBudget budget) {
      this.query = query;
      this.maxAge = maxAge;
      this.budget = budget;
      hierarchy = query.hierarchy;
      staleness = StalenessCutoffs.at(now, hierarchy.type(), query.catalog);
    }

    Result gather(SubtreeMap<String> owners) {
      assumed = owners;
      return new XPathSubjectGatherer(localStore(), this, now, staleness, budget)
          .gather(query.xpath.scopes(), owners, maxAge);
    }

    SubtreeMap<String> owners() {
      return ownership.claims(hierarchy).map(SubtreeClaim::owner);
    }

    /** Waits briefly for a missing subtree's owner to change or be ready; true means retry. */
    boolean awaitRetry(List<HierarchyPath> missing) {
      if (missing.isEmpty()) {
        return false;
      }
      Optional<String> suspension = ownership.suspension(hierarchy);
      if (suspension.isPresent()) {
        throw ApiException.conflict(suspension.get());
      }
      // After half of the time limit, the same owner is not asked again.
      boolean early = clock.instant().isBefore(now.plus(limit.dividedBy(2)));
      return ConditionPoller.await(
          early ? HANDOVER_WAIT : Duration.ZERO,
          () ->
              !owners().equals(assumed)
                  || missing.stream().allMatch(localStore().share()::at)
                  || (early && missing.stream().map(assumed::at).allMatch(this::isReadyPeer)));
    }

    private boolean isReadyPeer(String owner) {
      return !owner.equals(instances.self()) && instances.ready().contains(owner);
    }

    private LocalHierarchyStore localStore() {
      return subtrees.at(number, hierarchy, query.catalog);
    }

    @Override
    public CompletableFuture<SubtreeQuery.Answers> ask(
        String owner, List<SubtreeQuery> subqueries) {
      var request =
          new XPathSubqueryRequest(
              hierarchy.name(), hierarchy.version(), number, staleness, subqueries);
      Duration timeout = limit.multipliedBy(7).dividedBy(10);
      return instances.call(owner, timeout, (http, instance) -> http.ask(instance, request));
    }

    @Override
    public HierarchyDelta since(long earlier) {
      Map<HierarchyPath, Boolean> wanted = new HashMap<>(Map.of(HierarchyPath.ROOT, false));
      int deepest = hierarchy.levels().depth() - 1;
      query.xpath.scopes().forEach(scope -> wanted.put(scope.place().upTo(deepest), true));
      return changes.since(earlier, hierarchy, new SubtreeMap<>(wanted));
    }
  }
}
