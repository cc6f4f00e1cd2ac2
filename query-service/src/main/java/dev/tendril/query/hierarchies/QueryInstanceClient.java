package dev.tendril.query.hierarchies;

import static dev.tendril.model.HubComponent.QUERY;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.tendril.api.ApiException;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import dev.tendril.xpath.balancing.SubtreeTally.PlaceAmount;
import dev.tendril.xpath.gathering.SubtreeQuery;
import dev.tendril.xpath.language.XPathLimitException;
import dev.tendril.xpath.tree.StalenessCutoffs;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.annotation.HttpExchange;
import org.springframework.web.service.annotation.PostExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** Finds the instances of query-service, and calls them over HTTP with a timeout. */
@Component
final class QueryInstanceClient {
  /** An XPath query with its caller, in the form that is forwarded to another instance. */
  record RoutedXPathQuery(String hierarchy, XPathQuery query, boolean xml, ApiCaller caller) {
    static final String PATH = "/internal/hierarchies/queries";

    /** The JSON or XML body to return to the client. */
    record Reply(String body) {}
  }

  /** Asks a subtree's owning instance for its subjects, current up to change {@code number}. */
  record XPathSubqueryRequest(
      String hierarchy,
      long version,
      long number,
      StalenessCutoffs staleness,
      List<SubtreeQuery> subqueries) {
    static final String PATH = "/internal/hierarchies/subqueries";
  }

  /**
   * What the balancer needs to know of an instance. The maps' keys are hierarchies' versions.
   *
   * @param capacity the bytes that its hierarchies may take in all
   * @param work the queries a second that it has evaluated lately
   */
  record HierarchyUsageReport(
      long capacity, Map<Long, List<PlaceAmount>> work, Map<Long, List<PlaceAmount>> bytes) {
    static final String PATH = "/internal/hierarchies/usage";
  }

  @HttpExchange("http://query")
  interface HierarchyClient {
    @PostExchange(RoutedXPathQuery.PATH)
    RoutedXPathQuery.Reply forward(
        @RequestAttribute InstanceHeartbeat instance, @RequestBody RoutedXPathQuery query);

    @PostExchange(XPathSubqueryRequest.PATH)
    SubtreeQuery.Answers ask(
        @RequestAttribute InstanceHeartbeat instance, @RequestBody XPathSubqueryRequest request);

    @GetExchange(HierarchyUsageReport.PATH)
    HierarchyUsageReport usage(@RequestAttribute InstanceHeartbeat instance);
  }

  private record Call(String to, CompletableFuture<?> result) {}

  private final ServiceInstanceRegistry registry;
  private final HierarchyClient http;
  private final ExecutorService callers =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("query-subquery-%d").setDaemon(true).build());
  private final Set<Call> inFlight = ConcurrentHashMap.newKeySet();

  QueryInstanceClient(ServiceInstanceRegistry registry, HttpServiceProxyFactory clients) {
    this.registry = registry;
    http = clients.createClient(HierarchyClient.class);
  }

  String self() {
    return registry.self();
  }

  /** The ids of the instances that broadcast that they are ready; none while the broker is down. */
  List<String> ready() {
    return registry.live(QUERY).stream()
        .filter(InstanceHeartbeat::ready)
        .map(InstanceHeartbeat::id)
        .toList();
  }

  Optional<InstanceHeartbeat> find(String id) {
    return registry.candidates(QUERY).stream().filter(each -> each.id().equals(id)).findFirst();
  }

  /**
   * The future fails with {@link BadInputException} or {@link XPathLimitException} if the query
   * caused the error.
   */
  <T> CompletableFuture<T> call(
      String id, Duration limit, BiFunction<HierarchyClient, InstanceHeartbeat, T> route) {
    CompletableFuture<T> call = new CompletableFuture<>();
    inFlight.add(new Call(id, call));
    Runnable send =
        () -> {
          try {
            var instance = find(id).orElseThrow(() -> new OutageException("The owner has gone."));
            call.complete(route.apply(http, instance));
          } catch (RuntimeException e) {
            call.completeExceptionally(e instanceof ApiException refusal ? cause(refusal) : e);
          }
        };
    Future<?> request = callers.submit(send);
    return call.orTimeout(limit.toNanos(), TimeUnit.NANOSECONDS)
        .whenComplete(
            (result, failure) -> {
              inFlight.remove(new Call(id, call));
              request.cancel(true);
            });
  }

  @PreDestroy
  void close() {
    callers.shutdownNow();
  }

  private static RuntimeException cause(ApiException refusal) {
    return switch (refusal.status()) {
      case 400 -> new BadInputException(refusal.getMessage());
      case 422 -> new XPathLimitException(refusal.getMessage());
      default -> refusal;
    };
  }

  /** Fails calls to instances whose heartbeats stopped: a frozen one keeps its connections open. */
  @Scheduled(fixedDelay = 1_000)
  void failCallsToSilentPeers() {
    List<String> heard = ready();
    if (heard.contains(self())) {
      for (Call call : inFlight) {
        if (!heard.contains(call.to)) {
          call.result.completeExceptionally(new OutageException("The owner has fallen silent."));
        }
      }
    }
  }
}
