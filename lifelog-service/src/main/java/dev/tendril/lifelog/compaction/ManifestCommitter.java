package dev.tendril.lifelog.compaction;

import dev.tendril.history.segments.Deletion;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentManifest;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.platform.OutageException;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Changes the manifest, the table of segments (Parquet files of readings). Each change is one short
 * commit under the writer's lock, so a reader sees every reading exactly once.
 */
@Component
final class ManifestCommitter {
  /** No upload is under way during a commit, so this also finds the files that a crash left. */
  private static final String RETIRE_UNLISTED =
      """
      UPDATE segment_files file SET retired = now()
      WHERE retired IS NULL AND NOT EXISTS (SELECT FROM segments WHERE id = file.id)
      """;

  private final LifelogWriter lifelog;
  private final SegmentManifest manifest;
  private final JdbcClient db;

  ManifestCommitter(LifelogWriter lifelog, SegmentManifest manifest, JdbcClient db) {
    this.lifelog = lifelog;
    this.manifest = manifest;
    this.db = db;
  }

  /** Adds the segments that hold the readings of a range of the change log. */
  void addFromLog(long after, long through, List<Segment> written, List<Deletion> applied) {
    commit(
        () -> {
          String advance = "UPDATE head SET compacted = ? WHERE compacted = ?";
          requireRows(1, db.sql(advance).params(through, after).update());
          add(written, applied);
        });
  }

  void replace(List<Segment> old, List<Segment> written, List<Deletion> applied) {
    commit(
        () -> {
          requireRows(old.size(), manifest.remove(old));
          add(written, applied);
        });
  }

  /** Forgets deletions that no segment needs any more, unless the log may still need them. */
  void forget(List<Deletion> deletions, long compacted) {
    commit(
        () ->
            db.sql("DELETE FROM deletions WHERE key = ANY (?) AND arrived_before <= ?")
                .param(deletions.stream().mapToLong(Deletion::key).toArray())
                .param(ChangeSet.arrival(compacted + 1, 0))
                .update());
  }

  private void add(List<Segment> written, List<Deletion> applied) {
    long lastDeletion = applied.stream().mapToLong(Deletion::key).max().orElse(0);
    String claim =
        "UPDATE segment_files SET applied_deletions = ? WHERE id = ANY (?) AND retired IS NULL";
    UUID[] ids = written.stream().map(Segment::id).toArray(UUID[]::new);
    requireRows(written.size(), db.sql(claim).param(lastDeletion).param(ids).update());
    written.forEach(manifest::add);
  }

  private void commit(Runnable change) {
    lifelog.write(
        tx -> {
          change.run();
          return db.sql(RETIRE_UNLISTED).update();
        });
  }

  private static void requireRows(int expected, int changed) {
    if (changed != expected) {
      throw new OutageException("Another instance has compacted the same readings.");
    }
  }
}
