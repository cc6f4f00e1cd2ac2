package dev.tendril.lifelog.intake;

import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Batch.Part;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.platform.JdbcColumnConverter;
import java.sql.Array;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stores the counts of each part (chunk) of an upload, so a redelivery reports the same counts. */
@Component
final class BatchOutcomeRepository {
  /** The most errors reported for one part. filter-service still stores every rejected reading. */
  private static final int ERRORS = 100;

  record PartId(String reception, int index) {
    static PartId of(Part part) {
      return new PartId(part.reception(), part.index());
    }
  }

  static final class PartCounts {
    int stored;
    int duplicates;
    int dropped;

    /** The indexes of readings refused because the subject's state would grow too large. */
    final List<Integer> refused = new ArrayList<>(0);
  }

  /** The counts of the batches that share one transaction. */
  static final class BatchCounts {
    private final Map<PartId, PartCounts> all = new HashMap<>();
    private final Map<PartId, PartCounts> begun = new LinkedHashMap<>();

    /** Returns new counts to fill in, or empty if the part was already stored. */
    Optional<PartCounts> begin(PartId part) {
      PartCounts counts = new PartCounts();
      if (all.putIfAbsent(part, counts) != null) {
        return Optional.empty();
      }
      begun.put(part, counts);
      return Optional.of(counts);
    }

    int newlyStored() {
      return begun.values().stream().mapToInt(counts -> counts.stored).sum();
    }

    /**
     * Builds the batches that return refused readings to filter-service, which stores rejections.
     * It forwards each part here again without readings, which is harmless: the part is known by
     * then.
     */
    List<Batch> forQuarantine(List<Batch> batches) {
      List<Batch> returns = new ArrayList<>();
      for (Batch batch : batches) {
        for (Part part : batch.parts()) {
          List<Batch.Rejected> rejected = rejected(part);
          if (rejected.size() > part.rejected().size()) {
            Part rest =
                new Part(
                    part.reception(),
                    part.index(),
                    part.received(),
                    part.algorithm(),
                    List.of(),
                    part.dropped(),
                    rejected,
                    part.closing());
            returns.add(new Batch(batch.shard(), batch.type(), List.of(rest), null));
          }
        }
      }
      return returns;
    }

    private List<Batch.Rejected> rejected(Part part) {
      List<Integer> refused = Objects.requireNonNull(all.get(PartId.of(part))).refused;
      if (refused.isEmpty()) {
        return part.rejected();
      }
      List<Batch.Rejected> rejected = new ArrayList<>(part.rejected());
      refused.stream()
          .filter(place -> place < part.readings().size())
          .map(part.readings()::get)
          .forEach(reading -> rejected.add(Batch.Rejected.of(reading, SubjectState.TOO_LARGE)));
      return rejected;
    }

    List<ReceptionReport> reports(List<Batch> batches) {
      List<ReceptionReport> reports = new ArrayList<>();
      for (Batch batch : batches) {
        for (Part part : batch.parts()) {
          PartCounts counts = Objects.requireNonNull(all.get(PartId.of(part)));
          List<Batch.Rejected> rejections = rejected(part);
          reports.add(
              new ReceptionReport.Outcome(
                  part.reception(),
                  part.index(),
                  counts.stored,
                  counts.duplicates,
                  counts.dropped + part.dropped(),
                  rejections.size(),
                  rejections.stream()
                      .limit(ERRORS)
                      .map(rejected -> error(batch.type(), rejected))
                      .toList(),
                  part.closing()));
        }
      }
      return reports;
    }
  }

  private final JdbcClient db;

  BatchOutcomeRepository(JdbcClient db) {
    this.db = db;
  }

  BatchCounts open(List<Batch> batches) {
    List<Part> parts = batches.stream().flatMap(batch -> batch.parts().stream()).toList();
    BatchCounts batchCounts = new BatchCounts();
    db.sql(
            """
            SELECT o.* FROM unnest(?::text[], ?::integer[]) w (reception, part),
            LATERAL (SELECT * FROM outcomes WHERE reception = w.reception AND part = w.part LIMIT 1) o
            """)
        .params(
            parts.stream().map(Part::reception).toArray(String[]::new),
            parts.stream().mapToInt(Part::index).toArray())
        .query(
            (RowCallbackHandler)
                row -> {
                  PartCounts counts = new PartCounts();
                  counts.stored = row.getInt("stored");
                  counts.duplicates = row.getInt("duplicates");
                  counts.dropped = row.getInt("dropped");
                  Array refused = row.getArray("refused");
                  if (refused != null) {
                    counts.refused.addAll(List.of((Integer[]) refused.getArray()));
                  }
                  batchCounts.all.put(
                      new PartId(row.getString("reception"), row.getInt("part")), counts);
                });
    return batchCounts;
  }

  void save(BatchCounts batchCounts, Instant now) {
    Map<PartId, PartCounts> begun = batchCounts.begun;
    db.sql(
            "INSERT INTO outcomes SELECT *, ? FROM unnest(?::text[], ?::integer[], ?::integer[], ?::integer[], ?::integer[])")
        .params(
            JdbcColumnConverter.timestamp(now),
            begun.keySet().stream().map(PartId::reception).toArray(String[]::new),
            begun.keySet().stream().mapToInt(PartId::index).toArray(),
            begun.values().stream().mapToInt(counts -> counts.stored).toArray(),
            begun.values().stream().mapToInt(counts -> counts.duplicates).toArray(),
            begun.values().stream().mapToInt(counts -> counts.dropped).toArray())
        .update();
    begun.forEach(
        (part, counts) -> {
          if (!counts.refused.isEmpty()) {
            db.sql("UPDATE outcomes SET refused = ? WHERE reception = ? AND part = ?")
                .param(counts.refused.stream().mapToInt(Integer::intValue).toArray())
                .params(part.reception(), part.index())
                .update();
          }
        });
  }

  private static ReceptionReport.LineError error(String type, Batch.Rejected rejected) {
    String id = rejected.subject();
    return new ReceptionReport.LineError(
        rejected.line(), rejected.message(), id == null ? null : new SubjectId(type, id));
  }
}
