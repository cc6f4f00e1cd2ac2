package dev.tendril.ingest.sources;

import dev.tendril.model.ReadingSource;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A source's settings, and whether its uploads are paused while its shards (queues) change. */
@Entity
@Table(name = "sources")
class StoredSource {
  @Id private String name;
  private String type;
  private @Nullable ZoneId zone;
  private int shards;
  private @Nullable Long retentionMicros;
  private int algorithm;
  private String archive;
  private @Nullable Instant pausedUntil;

  protected StoredSource() {}

  StoredSource(ReadingSource source) {
    name = source.name();
    shards = source.shards();
    copySettings(source);
  }

  ReadingSource definition() {
    Duration retention =
        retentionMicros == null ? null : Duration.of(retentionMicros, ChronoUnit.MICROS);
    return new ReadingSource(
        name, type, zone, shards, retention, algorithm, ReadingSource.ArchiveMode.named(archive));
  }

  Instant pausedUntil() {
    return pausedUntil == null ? Instant.EPOCH : pausedUntil;
  }

  /** Copies all settings but the filter; returns false instead if the shard counts differ. */
  boolean redefine(ReadingSource source) {
    if (source.shards() == shards) {
      copySettings(source);
    }
    return source.shards() == shards;
  }

  void useAlgorithm(int version) {
    algorithm = version;
  }

  /** Pauses uploads. Returns false if they are already paused or the shard count has changed. */
  boolean pause(int expectedShards, Instant now, Instant until) {
    if (shards != expectedShards || !pausedUntil().isBefore(now)) {
      return false;
    }
    pausedUntil = until;
    return true;
  }

  /** Ends the pause and sets the shard count, unless another pause has replaced this one. */
  void resume(Instant pause, int newShards) {
    if (pause.equals(pausedUntil)) {
      shards = newShards;
      pausedUntil = null;
    }
  }

  private void copySettings(ReadingSource source) {
    Duration retention = source.retention();
    type = source.type();
    zone = source.zone();
    retentionMicros = retention == null ? null : TimeUnit.MICROSECONDS.convert(retention);
    archive = source.archive().toString();
  }
}
