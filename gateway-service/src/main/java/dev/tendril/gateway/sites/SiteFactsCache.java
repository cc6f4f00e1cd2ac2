package dev.tendril.gateway.sites;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.SiteCharter;
import dev.tendril.model.SiteSubjectFacts;
import dev.tendril.model.SubjectType;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.clients.QueryServiceClient;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Caches the hub's data on a site's subjects, for its agents. A slow fetch is cached longer. */
final class SiteFactsCache {
  /** An entry lasts this many times as long as its fetch took, up to MAX_EXTENDED_TTL. */
  private static final int TTL_FACTOR = 20;

  private static final long MAX_EXTENDED_TTL = Duration.ofSeconds(10).toNanos();

  private record CacheEntry(SiteSubjectFacts facts, long since, long took) {}

  private final QueryServiceClient query;
  private final Map<String, CacheEntry> copies = new ConcurrentHashMap<>();

  SiteFactsCache(QueryServiceClient query) {
    this.query = query;
  }

  /** Returns the facts; null if never yet fetched. Zero {@code maxAge} forces a fetch. */
  @Nullable SiteSubjectFacts of(String site, Duration maxAge, Supplier<SiteCharter> charter) {
    CacheEntry copy = copies.get(site);
    long now = System.nanoTime();
    if (copy != null
        && !maxAge.isZero()
        && now - copy.since()
            < Math.max(maxAge.toNanos(), Math.min(MAX_EXTENDED_TTL, TTL_FACTOR * copy.took()))) {
      return copy.facts();
    }
    try {
      SiteSubjectFacts facts = query.siteFacts(site, request(charter.get()));
      copies.put(site, new CacheEntry(facts, now, System.nanoTime() - now));
      return facts;
    } catch (OutageException e) {
      // Use the stale copy: key revocations must reach agents even while query-service is down.
      return copy == null ? null : copy.facts();
    }
  }

  private static SiteSubjectFacts.Request request(SiteCharter charter) {
    return new SiteSubjectFacts.Request(
        charter.catalog().types().stream().map(SubjectType::name).toList(),
        charter.keys().values().stream().map(ApiCaller::subject).filter(Objects::nonNull).toList());
  }
}
