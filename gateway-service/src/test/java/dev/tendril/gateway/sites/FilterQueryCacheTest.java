package dev.tendril.gateway.sites;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ReadingSource;
import dev.tendril.model.ReadingSource.ArchiveMode;
import dev.tendril.platform.clients.FilterServiceClient.Algorithm;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FilterQueryCacheTest {
  private final List<Integer> fetched = new ArrayList<>();
  private final FilterQueryCache cache =
      new FilterQueryCache(
          (source, version) -> {
            fetched.add(version);
            return new Algorithm("query " + version);
          });

  @Test
  void onlyANewVersionNeedsFilterService() {
    assertThat(cache.of(badges(0, ArchiveMode.ALL))).isEmpty();
    assertThat(cache.of(badges(1, ArchiveMode.ALL))).isEqualTo(Map.of("badges", "query 1"));
    assertThat(cache.of(badges(1, ArchiveMode.MATCHES))).isEqualTo(Map.of("badges", "query 1"));
    assertThat(cache.of(badges(2, ArchiveMode.MATCHES))).isEqualTo(Map.of("badges", "query 2"));

    assertThat(fetched).containsExactly(1, 2);
  }

  private static List<ReadingSource> badges(int algorithm, ArchiveMode archive) {
    return List.of(new ReadingSource("badges", "Worker", null, 1, null, algorithm, archive));
  }
}
