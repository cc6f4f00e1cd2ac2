package dev.tendril.history.state;

import static org.duckdb.DuckDBColumnType.BIGINT;
import static org.duckdb.DuckDBColumnType.BOOLEAN;
import static org.duckdb.DuckDBColumnType.VARCHAR;

import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.duckdb.SuppliedColumn;
import dev.tendril.history.duckdb.SuppliedRows;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.segments.ItemLayout;
import dev.tendril.history.segments.SegmentLayout;
import dev.tendril.history.segments.SegmentLayoutBuilder;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentFile;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectState;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * A type's current states as of one change, as Parquet files in this process's cache. Their columns
 * are {@code id}, {@code time} and {@code received} in microseconds, {@code reported} (false if the
 * subject has only static items), and those of each file's layout.
 *
 * @param staticItems the items that did not count towards {@code time} and {@code reported}
 */
public record StateFiles(LifelogHead head, Set<String> staticItems, List<Part> parts) {
  public record Part(SegmentFile file, SegmentLayout layout) {}

  /** One file's states are in memory together, since its columns depend on all of them. */
  private static final long PART_BYTES = 16 << 20;

  private static final String COPY =
      "COPY (FROM %s) TO %s (FORMAT parquet, WRITE_BLOOM_FILTER false, USE_TMP_FILE false)";

  static StateFiles write(
      Iterable<StoredSubject> subjects,
      LifelogHead head,
      Set<String> staticItems,
      SegmentCache cache,
      QueryDeadline deadline) {
    StateFiles files = new StateFiles(head, staticItems, new ArrayList<>());
    List<SubjectState> states = new ArrayList<>();
    long bytes = 0;
    try {
      for (StoredSubject subject : subjects) {
        deadline.check();
        if (bytes >= PART_BYTES) {
          files.addPart(states, cache);
          states.clear();
          bytes = 0;
        }
        if (subject.state() != null) {
          states.add(subject.state());
          bytes += subject.footprint();
        }
      }
      files.addPart(states, cache);
      return files;
    } catch (RuntimeException e) {
      cache.discardLocal(files.files());
      throw e;
    }
  }

  public List<SegmentFile> files() {
    return parts.stream().map(Part::file).toList();
  }

  /** False if one of the items is so rare that it shares a column of JSON with others. */
  public boolean haveColumnsFor(Collection<String> items) {
    return parts.stream()
        .flatMap(part -> part.layout().named(items).stream())
        .allMatch(ItemLayout::hasColumns);
  }

  private void addPart(List<SubjectState> states, SegmentCache cache) {
    SegmentLayoutBuilder builder = new SegmentLayoutBuilder();
    states.forEach(state -> builder.add(state.values()));
    SegmentLayout layout = builder.build(SegmentLayoutBuilder.MOST_ITEM_COLUMNS);
    var rows =
        new SuppliedRows<>(
            states, states.size(), columns(layout), state -> state.values().footprint());
    Path path = cache.scratch();
    try (DuckDbSession session = DuckDb.internalSession(cache.folder())) {
      session.queryLong(COPY.formatted(session.table(rows), session.bind(path.toString())));
      parts.add(new Part(cache.keepLocal(path, head.purges()), layout));
    } finally {
      boolean unused = path.toFile().delete();
    }
  }

  private List<SuppliedColumn<SubjectState>> columns(SegmentLayout layout) {
    List<SuppliedColumn<SubjectState>> all = new ArrayList<>(layout.columns(SubjectState::values));
    all.add(new SuppliedColumn<>("id", VARCHAR, row -> row.subject().id()));
    all.add(
        new SuppliedColumn<>("time", BIGINT, row -> EpochMicros.of(row.shownTime(staticItems))));
    all.add(new SuppliedColumn<>("received", BIGINT, row -> EpochMicros.of(row.received())));
    all.add(new SuppliedColumn<>("reported", BOOLEAN, row -> row.heard(staticItems) != null));
    return all;
  }
}
