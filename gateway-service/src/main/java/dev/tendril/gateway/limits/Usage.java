package dev.tendril.gateway.limits;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What each key has lately asked of this gateway. */
final class Usage {
  private static final long MINUTE = Duration.ofMinutes(1).toNanos();

  /** When each key's calls would end, had they come evenly at its rate. */
  private final Cache<String, AtomicLong> paidUntil =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofMinutes(2)).build();

  private final Map<String, Integer> open = new ConcurrentHashMap<>();

  /** Counts a call and gives zero, or gives the nanoseconds until one would be within the rate. */
  long charge(String key, int callsPerMinute, long now) {
    AtomicLong paid = paidUntil.get(key, unseen -> new AtomicLong(now));
    while (true) {
      long before = paid.get();
      long ahead = Math.max(0, before - now) + MINUTE / callsPerMinute;
      if (ahead > MINUTE) {
        return ahead - MINUTE;
      }
      if (paid.compareAndSet(before, now + ahead)) {
        return 0;
      }
    }
  }

  /** Gives the key's open calls, with this one. */
  int open(String key) {
    return open.merge(key, 1, Integer::sum);
  }

  void close(String key) {
    open.computeIfPresent(key, (same, calls) -> calls == 1 ? null : calls - 1);
  }

  int allOpen() {
    return open.values().stream().mapToInt(Integer::intValue).sum();
  }
}
