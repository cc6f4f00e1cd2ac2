package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one stream of readings, as ingest-service publishes them to other services.
 *
 * @param retention how long readings are kept, counted from their time; null for ever
 * @param algorithm the version of the filter algorithm for new readings; 0 for no filter
 */
public record ReadingSource(
    String name,
    String type,
    @Nullable ZoneId zone,
    int shards,
    @Nullable Duration retention,
    int algorithm,
    ArchiveMode archive) {

  /** Which of a source's readings an agent sends to the hub. */
  public enum ArchiveMode {
    ALL,
    /** Only the readings that a continuously running query, such as an alert's, may need. */
    MATCHES;

    @JsonCreator
    public static ArchiveMode named(String name) {
      return NameRules.oneOf(values(), name.strip(), "a choice of 'archive'", "all or matches");
    }

    @JsonValue
    @Override
    public String toString() {
      return NameRules.fold(name());
    }
  }

  public ReadingSource(
      String name,
      String type,
      @Nullable ZoneId zone,
      int shards,
      @Nullable Duration retention,
      int algorithm) {
    this(name, type, zone, shards, retention, algorithm, ArchiveMode.ALL);
  }

  /**
   * Whether agents may withhold readings from the hub. Never if the source has a filter, which
   * changes readings at the hub, so that agents cannot tell which readings a query needs.
   */
  public boolean mayBeHeldBack() {
    return archive == ArchiveMode.MATCHES && algorithm == 0;
  }

  /** One partition of a source's readings, within which order is preserved. */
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
