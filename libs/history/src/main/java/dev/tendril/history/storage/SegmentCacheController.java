package dev.tendril.history.storage;

import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.RestController;

/** Removes this instance's copies of segments (files of readings) that have been replaced. */
@RestController
final class SegmentCacheController {
  private final SegmentCache cache;

  SegmentCacheController(SegmentCache cache) {
    this.cache = cache;
  }

  /** Also makes up for a call that this instance missed while it was out of reach. */
  @Scheduled(fixedDelay = 30, timeUnit = TimeUnit.SECONDS)
  void evictRetired() {
    cache.evictRetired();
  }

  /** lifelog-service calls this on every instance before it reports a subject as purged. */
  @DeleteMapping("/internal/deleted-segments")
  void evictDeleted() {
    cache.evictDeleted();
  }
}
