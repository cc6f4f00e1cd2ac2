package dev.tendril.model;

import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One stream of readings, as ingest-service publishes it to the other services.
 *
 * @param retention how long its readings are kept, by their time; null for ever
 * @param algorithm the version that filters new readings; 0 passes them through
 */
public record Source(
    String name,
    String type,
    @Nullable ZoneId zone,
    int shards,
    @Nullable Duration retention,
    int algorithm) {

  /** One ordered lane of a source. */
  public record Shard(String source, int index) {
    @Override
    public String toString() {
      return source + "." + index;
    }
  }

  public List<Shard> allShards() {
    return IntStream.range(0, shards).mapToObj(index -> new Shard(name, index)).toList();
  }

  public Shard shardOf(String subject) {
    return new Shard(name, Math.floorMod(subject.hashCode(), shards));
  }
}
