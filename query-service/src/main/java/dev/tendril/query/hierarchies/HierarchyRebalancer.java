package dev.tendril.query.hierarchies;

import com.google.common.collect.Maps;
import dev.tendril.platform.persistence.LockedTransactions;
import dev.tendril.query.hierarchies.QueryInstanceClient.HierarchyUsageReport;
import dev.tendril.xpath.balancing.HierarchyUsage;
import dev.tendril.xpath.balancing.SubtreeBalancer;
import dev.tendril.xpath.balancing.SubtreeBalancer.PlannedMove;
import dev.tendril.xpath.balancing.SubtreeClaim;
import dev.tendril.xpath.balancing.SubtreeTally;
import dev.tendril.xpath.gathering.SubtreeMap;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Collects every instance's usage, and starts the moves that {@link SubtreeBalancer} chooses. Only
 * the instance with the lowest id does so.
 */
@Component
final class HierarchyRebalancer {
  private static final Logger log = LoggerFactory.getLogger(HierarchyRebalancer.class);
  private static final Duration REPORT_TIMEOUT = Duration.ofSeconds(5);

  private final HierarchyRepository hierarchies;
  private final SubtreeOwnership ownership;
  private final QueryInstanceClient instances;
  private final LockedTransactions transactions;
  private final Clock clock;

  HierarchyRebalancer(
      HierarchyRepository hierarchies,
      SubtreeOwnership ownership,
      QueryInstanceClient instances,
      LockedTransactions transactions,
      Clock clock) {
    this.hierarchies = hierarchies;
    this.ownership = ownership;
    this.instances = instances;
    this.transactions = transactions;
    this.clock = clock;
  }

  @Scheduled(fixedDelay = 5_000)
  void rebalance() {
    List<String> ready = instances.ready();
    if (ready.size() < 2 || !Collections.min(ready).equals(instances.self())) {
      return;
    }
    List<StoredHierarchy> all = hierarchies.findByOrderByName();
    if (all.isEmpty()) {
      return;
    }
    Map<String, HierarchyUsageReport> reports = new HashMap<>();
    for (String id : ready) {
      try {
        reports.put(id, instances.call(id, REPORT_TIMEOUT, (http, to) -> http.usage(to)).join());
      } catch (CompletionException e) {
        // Without its figures, the other instances would look busier and fuller than they are.
        log.warn("Hierarchies are not balanced until {} answers: {}", id, e.getMessage());
        return;
      }
    }
    transactions.run(SubtreeOwnership.LOCK, () -> startMoves(all, reports));
  }

  private void startMoves(List<StoredHierarchy> all, Map<String, HierarchyUsageReport> reports) {
    ownership.mergeRedundantClaims();
    List<HierarchyUsage> usages =
        all.stream().map(each -> usage(each.version(), ownership.claims(each), reports)).toList();
    Map<String, Long> capacities = Maps.transformValues(reports, HierarchyUsageReport::capacity);
    List<PlannedMove> moves = SubtreeBalancer.plan(capacities, usages, clock.instant());
    for (StoredHierarchy hierarchy : all) {
      for (PlannedMove move : moves) {
        if (move.hierarchy() == hierarchy.version()) {
          ownership.startMove(hierarchy, move.place(), move.to(), move.chosenBy());
          log.info(
              "Moving a subtree of {} to {}, for {}", hierarchy.name(), move.to(), move.chosenBy());
        }
      }
    }
  }

  private static HierarchyUsage usage(
      long version, SubtreeMap<SubtreeClaim> claims, Map<String, HierarchyUsageReport> reports) {
    SubtreeTally work = new SubtreeTally();
    SubtreeTally bytes = new SubtreeTally();
    reports.forEach(
        (instance, report) -> {
          // Recent work counts wherever it was done. Bytes count once, though others hold copies.
          report
              .work()
              .getOrDefault(version, List.of())
              .forEach(each -> work.add(each.place(), each.amount()));
          report.bytes().getOrDefault(version, List.of()).stream()
              .filter(each -> claims.at(each.place()).owner().equals(instance))
              .forEach(each -> bytes.add(each.place(), each.amount()));
        });
    return new HierarchyUsage(version, claims, work, bytes);
  }
}
