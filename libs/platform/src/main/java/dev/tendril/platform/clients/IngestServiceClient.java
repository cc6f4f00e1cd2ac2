package dev.tendril.platform.clients;

import dev.tendril.api.ApiException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.ReadingSource;
import dev.tendril.platform.peers.InstanceHeartbeat;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.annotation.HttpExchange;
import org.springframework.web.service.annotation.PostExchange;
import org.springframework.web.service.annotation.PutExchange;

@HttpExchange("http://ingest/internal")
public interface IngestServiceClient {
  /** Sample readings as ingest-service would queue them; {@code more} if some were left out. */
  record Preview(List<PreviewReading> readings, List<Rejection> rejected, boolean more) {}

  record PreviewReading(String subject, Instant time, ItemValues values) {}

  record Rejection(String message) {}

  /** A rejected reading to retry, as JSON, with the line number and options of its first upload. */
  record ReplayEntry(long line, Map<String, String> options, Object reading, boolean filtered) {}

  record Replay(List<ReplayEntry> entries) {}

  record AlgorithmChoice(int version) {}

  record Receipt(String receptionId) {}

  /** The shards that an instance has published to, and the {@code after} for the next call. */
  record ShardActivity(Set<ReadingSource.Shard> shards, long cursor) {}

  @GetExchange("/sources")
  List<ReadingSource> sources();

  /** Fetches the source's current definition. Throws a 404 if there is none. */
  default ReadingSource source(String name) {
    return sources().stream()
        .filter(source -> source.name().equals(name))
        .findFirst()
        .orElseThrow(() -> ApiException.missing("source", name));
  }

  /** Sets the source's filter query version, and returns once new uploads use it. */
  @PutExchange("/sources/{source}/algorithm")
  void setAlgorithm(@PathVariable String source, @RequestBody AlgorithmChoice choice);

  @PostExchange("/sources/{source}/previews")
  Preview preview(@PathVariable String source, @RequestBody List<?> readings);

  /** Queues previously rejected readings as a new upload. */
  @PostExchange("/sources/{source}/replays")
  Receipt replay(@PathVariable String source, @RequestBody Replay replay);

  /** The shards that the instance is publishing to, or has since a cursor; 0 is its start. */
  @GetExchange("/shard-activity")
  ShardActivity shardActivity(
      @RequestAttribute InstanceHeartbeat instance, @RequestParam long after);

  /** Queues an empty upload that completes once the instance's earlier uploads are stored. */
  @PostExchange("/barriers")
  Receipt barrier(@RequestAttribute InstanceHeartbeat instance, @RequestBody ReadingSource source);
}
