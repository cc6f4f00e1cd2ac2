package dev.tendril.filter.algorithms;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.tendril.api.ApiException;
import dev.tendril.dpl.FilterAlgorithm;
import dev.tendril.filter.algorithms.StoredAlgorithm.VersionId;
import dev.tendril.platform.persistence.LockedTransactions;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.data.domain.Limit;
import org.springframework.stereotype.Component;

/** Stores each source's algorithm (filter query). Queries never change, so they are cached. */
@Component
public final class AlgorithmService {
  record SavedVersion(int version, String query, int replaced, Instant created) {}

  private final AlgorithmRepository algorithms;
  private final LockedTransactions transactions;
  private final Clock clock;
  private final LoadingCache<VersionId, FilterAlgorithm> compiled =
      Caffeine.newBuilder()
          .maximumSize(10_000)
          .build(key -> FilterAlgorithm.compile(get(key.source(), key.version()).query()));

  AlgorithmService(AlgorithmRepository algorithms, LockedTransactions transactions, Clock clock) {
    this.algorithms = algorithms;
    this.transactions = transactions;
    this.clock = clock;
  }

  public FilterAlgorithm compiled(String source, int version) {
    return compiled.get(new VersionId(source, version));
  }

  SavedVersion get(String source, int version) {
    return algorithms
        .findById(new VersionId(source, version))
        .orElseThrow(
            () -> ApiException.missing("version " + version + " of the algorithm of", source))
        .saved();
  }

  List<SavedVersion> after(String source, int version, int limit) {
    return algorithms
        .findBySourceAndVersionGreaterThanOrderByVersion(source, version, Limit.of(limit))
        .stream()
        .map(StoredAlgorithm::saved)
        .toList();
  }

  /** Saves a query as the source's next version. Throws if the query does not compile. */
  SavedVersion add(String source, String query, int replaced) {
    FilterAlgorithm algorithm = FilterAlgorithm.compile(query);
    SavedVersion saved =
        locked(
            source,
            () -> {
              // Versions count from 1 and are never deleted.
              VersionId next = new VersionId(source, algorithms.countBySource(source) + 1);
              return algorithms
                  .save(new StoredAlgorithm(next, query, replaced, clock.instant()))
                  .saved();
            });
    compiled.put(new VersionId(source, saved.version()), algorithm);
    return saved;
  }

  /** Call inside {@link #locked}. */
  void setReplaced(String source, int version, int replaced) {
    algorithms.findById(new VersionId(source, version)).orElseThrow().replaces(replaced);
  }

  <T> T locked(String source, Supplier<T> change) {
    return transactions.call("algorithms of " + source, change);
  }
}
