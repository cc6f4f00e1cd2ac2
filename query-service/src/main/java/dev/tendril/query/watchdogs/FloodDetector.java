package dev.tendril.query.watchdogs;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds a watchdog (standing query) that keeps giving so many notices that it delays others. */
final class FloodDetector {
  private static final Duration PERIOD = Duration.ofSeconds(5);
  private static final int MOST_IN_A_PERIOD = 5_000;

  private final Multiset<String> notices = HashMultiset.create();
  private final Set<String> reported = new HashSet<>();
  private Set<String> floodedBefore = Set.of();
  private Instant periodEnd = Instant.MIN;

  void noticed(String watchdog) {
    notices.add(watchdog);
  }

  /**
   * The watchdogs that have now passed the limit for two periods in a row. Each is returned once.
   */
  List<String> takeFlooding(Instant now) {
    if (now.isBefore(periodEnd)) {
      return List.of();
    }
    Set<String> flooded =
        Set.copyOf(Sets.filter(notices.elementSet(), it -> notices.count(it) > MOST_IN_A_PERIOD));
    List<String> lasting =
        flooded.stream().filter(floodedBefore::contains).filter(reported::add).toList();
    floodedBefore = flooded;
    notices.clear();
    periodEnd = now.plus(PERIOD);
    return lasting;
  }
}
