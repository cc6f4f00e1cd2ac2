package dev.tendril.gateway.sites;

import dev.tendril.model.ReadingSource;
import dev.tendril.platform.clients.FilterServiceClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Caches each source's filter query. A version of a query never changes, so is fetched once. */
final class FilterQueryCache {
  private record Version(String source, int number) {}

  private final FilterServiceClient filter;
  private volatile Map<Version, String> known = Map.of();

  FilterQueryCache(FilterServiceClient filter) {
    this.filter = filter;
  }

  /** Returns the queries by source name, and forgets the versions that are no longer in use. */
  Map<String, String> of(List<ReadingSource> sources) {
    Map<Version, String> inUse = new HashMap<>();
    Map<String, String> queries = new HashMap<>();
    for (ReadingSource source : sources) {
      if (source.algorithm() != 0) {
        var version = new Version(source.name(), source.algorithm());
        String query = known.get(version);
        if (query == null) {
          query = filter.algorithm(version.source(), version.number()).query();
        }
        inUse.put(version, query);
        queries.put(source.name(), query);
      }
    }
    known = inUse;
    return queries;
  }
}
