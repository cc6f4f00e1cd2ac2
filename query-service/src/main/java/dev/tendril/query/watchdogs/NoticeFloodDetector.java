package dev.tendril.query.watchdogs;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Finds a watchdog (standing query) that keeps giving so many notices that it delays others. */
final class NoticeFloodDetector {
  private static final Duration PERIOD = Duration.ofSeconds(5);
  private static final int MOST_IN_A_PERIOD = 5_000;

  private final Multiset<String> notices = HashMultiset.create();
  private Set<String> floodedBefore = Set.of();
  private Instant periodEnd = Instant.MIN;

  void noticed(String watchdog) {
    notices.add(watchdog);
  }

  /** At the end of a period, the watchdogs that passed the limit in it and in the one before. */
  List<String> takeFlooding(Instant now) {
    if (now.isBefore(periodEnd)) {
      return List.of();
    }
    Set<String> flooded =
        Set.copyOf(Sets.filter(notices.elementSet(), it -> notices.count(it) > MOST_IN_A_PERIOD));
    List<String> lasting = flooded.stream().filter(floodedBefore::contains).toList();
    floodedBefore = flooded;
    notices.clear();
    periodEnd = now.plus(PERIOD);
    return lasting;
  }
}
