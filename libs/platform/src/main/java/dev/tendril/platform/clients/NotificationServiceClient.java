package dev.tendril.platform.clients;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.service.annotation.HttpExchange;
import org.springframework.web.service.annotation.PostExchange;

@HttpExchange("http://notification/internal")
public interface NotificationServiceClient {
  /**
   * One subscriber's warning about one result row, from its enter to its exit.
   *
   * @param row that of the enter; empty if it was erased
   * @param least for each column that held numbers, the least in the enter and its updates
   */
  record Episode(
      String subscriber,
      List<String> subjects,
      Instant started,
      @Nullable Instant ended,
      @Nullable Instant acknowledged,
      Map<String, Object> row,
      Map<String, Double> least,
      Map<String, Double> greatest) {}

  /** The result row at which a page starts, and how many of its episodes were given already. */
  record EpisodeCursor(UUID subscription, String rowKey, long given) {}

  /** Asks for a service's episodes that started at or after one time and before another. */
  record EpisodeRequest(String service, Instant from, Instant to, @Nullable EpisodeCursor cursor) {}

  record EpisodePage(List<Episode> episodes, @Nullable EpisodeCursor next) {}

  @PostExchange("/episodes")
  EpisodePage episodes(@RequestBody EpisodeRequest request);
}
