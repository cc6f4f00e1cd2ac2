package dev.tendril.lifelog.compaction;

import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.lifelog.journal.ChangeLogPruner;
import dev.tendril.model.SubjectType;
import dev.tendril.model.events.ChangeSet;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Storage")
final class StorageController {
  private static final String TOTALS =
      """
      SELECT coalesce(sum(readings), 0)::bigint AS readings, count(*) AS segments,
        coalesce(sum(bytes), 0)::bigint AS bytes
      FROM segments
      """;

  /** What is in segments, the Parquet files of readings. */
  record SegmentTotals(long readings, long segments, long bytes) {}

  /**
   * @param uncompacted how many of the readings are only in the change log so far
   * @param bytes the size of the segments
   */
  record TypeStorage(String type, long readings, long uncompacted, long segments, long bytes) {}

  private final LifelogCompactor compactor;
  private final ChangeLogPruner pruner;
  private final LifelogReader lifelog;
  private final JdbcClient db;

  StorageController(
      LifelogCompactor compactor, ChangeLogPruner pruner, LifelogReader lifelog, JdbcClient db) {
    this.compactor = compactor;
    this.pruner = pruner;
    this.lifelog = lifelog;
    this.db = db;
  }

  @Operation(summary = "Compact all stored readings into segments, and answer when that is done")
  @PostMapping("/v1/compactions")
  SegmentTotals compact() {
    compactor.compactAll();
    pruner.pruneNow();
    return db.sql(TOTALS).query(SegmentTotals.class).single();
  }

  @Operation(summary = "List the readings, segments and bytes of each type")
  @GetMapping("/v1/storage")
  Page<TypeStorage> storage(PagingParams paging) {
    String after = paging.after();
    return lifelog.snapshot(
        snapshot -> {
          List<String> types =
              snapshot.catalog().types().stream()
                  .map(SubjectType::name)
                  .filter(type -> type.compareToIgnoreCase(after) > 0)
                  .limit(paging.fetch())
                  .toList();
          Map<String, Long> tail = uncompacted(snapshot, types);
          return paging
              .page(types, type -> type)
              .map(type -> storageOf(type, tail.getOrDefault(type, 0L)));
        });
  }

  private TypeStorage storageOf(String type, long uncompacted) {
    var stored = db.sql(TOTALS + "WHERE type = ?").param(type).query(SegmentTotals.class).single();
    return new TypeStorage(
        type, stored.readings() + uncompacted, uncompacted, stored.segments(), stored.bytes());
  }

  private static Map<String, Long> uncompacted(LifelogSnapshot snapshot, List<String> types) {
    Map<String, Long> counts = new HashMap<>();
    for (ChangeSet set :
        snapshot.log().between(snapshot.head().compacted(), snapshot.number(), types)) {
      set.batches()
          .forEach(batch -> counts.merge(batch.type(), (long) batch.readings().size(), Long::sum));
    }
    return counts;
  }
}
