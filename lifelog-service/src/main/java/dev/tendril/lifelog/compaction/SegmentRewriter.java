package dev.tendril.lifelog.compaction;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.segments.Deletion;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentManifest;
import dev.tendril.history.segments.SegmentWriter;
import dev.tendril.history.storage.DamagedSegmentException;
import dev.tendril.history.storage.SegmentStore;
import dev.tendril.platform.OutageException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Replaces segments (Parquet files of readings) with new ones: to merge them, to remove deleted
 * readings, or to move them to the object store. Each step does one rewrite, and returns false if
 * none was needed.
 */
@Component
final class SegmentRewriter {
  private static final Logger log = LoggerFactory.getLogger(SegmentRewriter.class);

  private final JdbcClient db;
  private final ChangeLogReader changes;
  private final SegmentStore store;
  private final SegmentWriter writer;
  private final SegmentManifest manifest;
  private final ManifestCommitter committer;
  private final PurgeTombstoneCompleter tombstones;

  /** Segments that could not be rewritten are left alone for a while, so the others go on. */
  private final Map<UUID, RuntimeException> failures =
      Caffeine.newBuilder()
          .expireAfterWrite(Duration.ofMinutes(5))
          .<UUID, RuntimeException>build()
          .asMap();

  SegmentRewriter(
      JdbcClient db,
      ChangeLogReader changes,
      SegmentStore store,
      SegmentWriter writer,
      SegmentManifest manifest,
      ManifestCommitter committer,
      PurgeTombstoneCompleter tombstones) {
    this.db = db;
    this.changes = changes;
    this.store = store;
    this.writer = writer;
    this.manifest = manifest;
    this.committer = committer;
    this.tombstones = tombstones;
  }

  boolean merge(boolean eager) {
    return rewrite(MergePlanner.next(usable(manifest.all()), eager));
  }

  /** Rewrites a segment that may hold readings of these deletions, or forgets the finished ones. */
  boolean applyDeletions(Predicate<Deletion> wanted) {
    List<Deletion> deletions = Deletion.all(db).stream().filter(wanted).toList();
    if (deletions.isEmpty()) {
      return false;
    }
    long compacted = changes.head().compacted();
    Map<UUID, Long> applied = new HashMap<>();
    RowCallbackHandler rows = row -> applied.put(row.getObject(1, UUID.class), row.getLong(2));
    db.sql("SELECT id, applied_deletions FROM segment_files").query(rows);
    Set<Deletion> unfinished = new HashSet<>();
    for (Segment segment : manifest.all()) {
      long last = applied.getOrDefault(segment.id(), 0L);
      List<Deletion> pending =
          deletions.stream().filter(each -> each.key() > last && each.touches(segment)).toList();
      if (pending.stream()
          .anyMatch(each -> each.covers(segment) && !tombstones.needs(segment, each))) {
        committer.replace(List.of(segment), List.of(), List.of());
        failures.remove(segment.id());
        return true;
      }
      if (!pending.isEmpty() && !failures.containsKey(segment.id())) {
        return rewrite(List.of(segment));
      }
      unfinished.addAll(pending);
    }
    List<Deletion> finished =
        deletions.stream().filter(each -> !unfinished.contains(each)).toList();
    if (!finished.isEmpty()) {
      committer.forget(finished, compacted);
    }
    return false;
  }

  boolean moveToObjectStore() {
    if (!store.usesObjectStore()) {
      return false;
    }
    Set<UUID> inDatabase =
        db.sql("SELECT id FROM segment_files WHERE in_database")
            .query((row, index) -> row.getObject(1, UUID.class))
            .set();
    return rewrite(
        usable(manifest.all()).stream()
            .filter(segment -> inDatabase.contains(segment.id()))
            .limit(1)
            .toList());
  }

  /** Throws the reason why a segment was recently left alone, if one was. */
  void throwRecentFailure() {
    Optional<RuntimeException> failure = failures.values().stream().findAny();
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  void retryFailed() {
    failures.clear();
  }

  private List<Segment> usable(List<Segment> segments) {
    return segments.stream().filter(segment -> !failures.containsKey(segment.id())).toList();
  }

  private boolean rewrite(List<Segment> old) {
    if (old.isEmpty()) {
      return false;
    }
    store.failIfDown();
    List<Deletion> deletions = Deletion.all(db);
    write(old, deletions).ifPresent(written -> committer.replace(old, written, deletions));
    return true;
  }

  /** Gives no list if the segments cannot be rewritten, and an empty one if no reading is left. */
  private Optional<List<Segment>> write(List<Segment> old, List<Deletion> deletions) {
    try {
      old.forEach(segment -> deletions.forEach(each -> tombstones.complete(segment, each)));
      return Optional.of(writer.merge(old, deletions).stream().toList());
    } catch (DamagedSegmentException e) {
      log.error("{}", e.getMessage());
      failures.put(e.segment(), e);
    } catch (OutageException | DataAccessException e) {
      throw e;
    } catch (RuntimeException e) {
      log.error("Segments {} cannot be rewritten", old.stream().map(Segment::id).toList(), e);
      old.forEach(segment -> failures.put(segment.id(), e));
    }
    return Optional.empty();
  }
}
