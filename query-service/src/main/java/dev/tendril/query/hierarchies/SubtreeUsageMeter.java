package dev.tendril.query.hierarchies;

import com.google.common.collect.Maps;
import dev.tendril.query.hierarchies.QueryInstanceClient.HierarchyUsageReport;
import dev.tendril.xpath.balancing.SubtreeTally;
import dev.tendril.xpath.tree.HierarchyPath;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Measures how busy and how large this instance's subtrees are, and tells the balancer. */
@RestController
final class SubtreeUsageMeter {
  private static final int DECAY_MILLIS = 5_000;

  /** Halves a query's part in the rate in about 15 seconds. */
  private static final double DECAY = 0.8;

  /** Visiting this many nodes costs about as much as receiving and answering a query. */
  private static final double NODES_PER_QUERY = 5_000;

  /** So that one large query cannot make a subtree look busy. */
  private static final double HEAVIEST_QUERY = 100;

  private final OwnedSubtreeCache subtrees;

  /** Queries a second, by the hierarchy's version. */
  private final Map<Long, SubtreeTally> work = new ConcurrentHashMap<>();

  SubtreeUsageMeter(OwnedSubtreeCache subtrees) {
    this.subtrees = subtrees;
  }

  /** Counts a query that was evaluated here, at the smallest subtree that has all it read. */
  void countQuery(StoredHierarchy hierarchy, HierarchyPath place, long nodes) {
    double queries = Math.min(HEAVIEST_QUERY, 1 + nodes / NODES_PER_QUERY);
    double rate = queries * (1 - DECAY) * 1_000 / DECAY_MILLIS;
    work.computeIfAbsent(hierarchy.version(), version -> new SubtreeTally())
        .add(place.upTo(hierarchy.levels().depth() - 1), rate);
  }

  @GetMapping(HierarchyUsageReport.PATH)
  HierarchyUsageReport reportHierarchyUsage() {
    return new HierarchyUsageReport(
        subtrees.capacity(),
        Map.copyOf(Maps.transformValues(work, SubtreeTally::amounts)),
        Map.copyOf(Maps.transformValues(subtrees.sizes(), SubtreeTally::amounts)));
  }

  @Scheduled(fixedDelay = DECAY_MILLIS)
  void decay() {
    work.values().forEach(tally -> tally.decay(DECAY));
    work.values().removeIf(tally -> tally.amounts().isEmpty());
  }
}
