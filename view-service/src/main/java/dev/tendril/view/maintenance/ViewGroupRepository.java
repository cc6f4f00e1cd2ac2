package dev.tendril.view.maintenance;

import static dev.tendril.platform.JdbcColumnConverter.uuid;

import dev.tendril.model.SubjectId;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.view.aggregation.CompiledViewQuery;
import dev.tendril.view.aggregation.CompiledViewQuery.OutputRow;
import dev.tendril.view.aggregation.SubjectTimeRange;
import dev.tendril.view.aggregation.ViewGroupDelta;
import dev.tendril.view.aggregation.ViewGroupDelta.DistinctValue;
import dev.tendril.view.aggregation.ViewGroupTotals;
import dev.tendril.view.pushes.ViewWebhookOutbox;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Reads and writes one view's groups. Use in a transaction that holds the view's lock. */
final class ViewGroupRepository {
  private record StoredGroup(
      @Nullable SubjectTimeRange extent, ViewGroupTotals totals, @Nullable String output) {}

  private record GroupUpdate(
      UUID key,
      @Nullable SubjectTimeRange extent,
      ViewGroupTotals totals,
      Optional<OutputRow> output) {}

  private record ValueKey(UUID group, UUID value) {}

  private record CountChange(ViewGroupDelta group, DistinctValue value, long change) {}

  private final JdbcClient db;
  private final ViewWebhookOutbox outbox;
  private final long view;

  ViewGroupRepository(JdbcClient db, ViewWebhookOutbox outbox, long view) {
    this.db = db;
    this.outbox = outbox;
    this.view = view;
  }

  /** For a view with {@code keep}, the totals of only the readings that retention has deleted. */
  ViewGroupRepository expired() {
    return new ViewGroupRepository(db, outbox, -view);
  }

  boolean isEmpty() {
    String sql = "SELECT NOT EXISTS (SELECT FROM groups WHERE view = ?)";
    return db.sql(sql).param(view).query(Boolean.class).single();
  }

  /** Starts groups that were just dropped, or all if null, from their {@link #expired} totals. */
  void startFromExpired(@Nullable Collection<UUID> keys) {
    String wanted = keys == null ? "" : " AND key = ANY (:keys)";
    for (String copy :
        List.of(
            "INSERT INTO distincts SELECT -view, key, value_hash, uses FROM distincts",
            """
            INSERT INTO groups
            SELECT -view, key, subject, first_micros, last_micros, totals, output, position FROM groups
            """)) {
      db.sql(copy + " WHERE view = :expired" + wanted)
          .param("expired", -view)
          .param("keys", keys == null ? null : keys.toArray(UUID[]::new))
          .update();
    }
    if (keys == null) {
      outbox.allChanged(view);
    } else {
      outbox.changed(view, keys);
    }
  }

  /** Drops the groups that have rows of this subject alone. */
  void dropOwn(SubjectId subject) {
    drop(
        db.sql("SELECT key FROM groups WHERE view = ? AND subject = ?")
            .params(view, subject.toString())
            .query((row, index) -> uuid(row, "key"))
            .list());
  }

  /** Applies the deltas, and returns the groups that must be recounted from stored readings. */
  Map<UUID, SubjectTimeRange> apply(
      CompiledViewQuery aggregation, List<ViewGroupDelta> differences) {
    Map<UUID, StoredGroup> stored = load(differences);
    countDistinctValues(differences);
    Map<UUID, SubjectTimeRange> toRecount = new HashMap<>();
    List<GroupUpdate> writes = new ArrayList<>();
    List<UUID> changed = new ArrayList<>();
    for (ViewGroupDelta group : differences) {
      StoredGroup before = stored.get(group.key());
      SubjectTimeRange extent = before == null ? null : before.extent();
      if (group.extent() != null) {
        extent = extent == null ? group.extent() : group.extent().with(extent);
      }
      Optional<ViewGroupTotals> totals = group.applyTo(before == null ? null : before.totals());
      if (totals.isEmpty()) {
        toRecount.put(group.key(), Objects.requireNonNull(extent));
        continue;
      }
      Optional<OutputRow> output = aggregation.output(group, totals.get());
      writes.add(new GroupUpdate(group.key(), extent, totals.get(), output));
      if (!Objects.equals(
          output.map(OutputRow::json).orElse(null), before == null ? null : before.output())) {
        changed.add(group.key());
      }
    }
    write(writes);
    outbox.changed(view, changed);
    return toRecount;
  }

  /** The groups that may contain rows of the subject: its own, and those with several subjects. */
  Map<UUID, SubjectTimeRange> mayHold(SubjectId subject, int most) {
    Map<UUID, SubjectTimeRange> groups = new HashMap<>();
    db.sql(
            """
            SELECT key, subject, first_micros, last_micros FROM groups
            WHERE view = ? AND (subject = ? OR subject IS NULL) AND first_micros IS NOT NULL LIMIT ?
            """)
        .params(view, subject.toString(), most)
        .query((RowCallbackHandler) row -> groups.put(uuid(row, "key"), extent(row)));
    return groups;
  }

  void drop(Collection<UUID> keys) {
    UUID[] array = keys.toArray(UUID[]::new);
    db.sql("DELETE FROM distincts WHERE view = ? AND key = ANY (?)").params(view, array).update();
    outbox.changed(
        view,
        db.sql(
                """
                WITH gone AS (DELETE FROM groups WHERE view = ? AND key = ANY (?) RETURNING key, output)
                SELECT key FROM gone WHERE output IS NOT NULL
                """)
            .params(view, array)
            .query((row, index) -> uuid(row, "key"))
            .list());
  }

  /** Plans each statement of this transaction anew: one made for a small table may scan it all. */
  void expectGrowth() {
    db.sql("SET LOCAL plan_cache_mode = force_custom_plan").update();
  }

  void clear() {
    outbox.allChanged(view);
    for (String table : List.of("groups", "distincts", "members")) {
      db.sql("DELETE FROM " + table + " WHERE view = ?").param(view).update();
    }
  }

  private Map<UUID, StoredGroup> load(List<ViewGroupDelta> differences) {
    Map<UUID, StoredGroup> stored = new HashMap<>();
    // LATERAL forces one index lookup per key, even if statistics are stale after a rebuild.
    db.sql(
            """
            SELECT g.* FROM unnest(?::uuid[]) AS wanted (id), LATERAL (
              SELECT key, subject, first_micros, last_micros, totals, output
              FROM groups WHERE view = ? AND key = id LIMIT 1) g
            """)
        .params(differences.stream().map(ViewGroupDelta::key).toArray(UUID[]::new), view)
        .query((RowCallbackHandler) row -> stored.put(uuid(row, "key"), storedGroup(row)));
    return stored;
  }

  private void write(List<GroupUpdate> writes) {
    db.sql(
            """
            INSERT INTO groups SELECT ?, * FROM unnest(
              ?::uuid[], ?::text[], ?::bigint[], ?::bigint[], ?::bytea[], ?::text[], ?::bytea[])
            ON CONFLICT (view, key) DO UPDATE SET
              (subject, first_micros, last_micros, totals, output, position) =
              (excluded.subject, excluded.first_micros, excluded.last_micros, excluded.totals,
               excluded.output, excluded.position)
            """)
        .params(
            view,
            writes.stream().map(GroupUpdate::key).toArray(UUID[]::new),
            extents(writes, extent -> Objects.toString(extent.subject(), null))
                .toArray(String[]::new),
            extents(writes, SubjectTimeRange::first).toArray(Long[]::new),
            extents(writes, SubjectTimeRange::last).toArray(Long[]::new),
            writes.stream()
                .map(each -> SmileMessageCodec.SMILE.writeValueAsBytes(each.totals()))
                .toArray(byte[][]::new),
            writes.stream()
                .map(each -> each.output().map(OutputRow::json).orElse(null))
                .toArray(String[]::new),
            writes.stream()
                .map(
                    each -> each.output().map(row -> row.position().bytes(each.key())).orElse(null))
                .toArray(byte[][]::new))
        .update();
  }

  private static <T> List<@Nullable T> extents(
      List<GroupUpdate> writes, Function<SubjectTimeRange, T> part) {
    return writes.stream()
        .map(each -> each.extent() == null ? null : part.apply(each.extent()))
        .toList();
  }

  private static StoredGroup storedGroup(ResultSet row) throws SQLException {
    var totals = SmileMessageCodec.SMILE.readValue(row.getBytes("totals"), ViewGroupTotals.class);
    SubjectTimeRange extent = row.getObject("first_micros") == null ? null : extent(row);
    return new StoredGroup(extent, totals, row.getString("output"));
  }

  private static SubjectTimeRange extent(ResultSet row) throws SQLException {
    String subject = row.getString("subject");
    return new SubjectTimeRange(
        subject == null ? null : SubjectId.parse(subject),
        row.getLong("first_micros"),
        row.getLong("last_micros"));
  }

  /** Stores how many rows have each DISTINCT value, and passes the count to its group's delta. */
  private void countDistinctValues(List<ViewGroupDelta> differences) {
    Map<ValueKey, CountChange> changes = new HashMap<>();
    for (ViewGroupDelta group : differences) {
      for (var each : group.distincts().entrySet()) {
        var change = new CountChange(group, each.getKey(), each.getValue());
        changes.put(new ValueKey(group.key(), each.getKey().hash()), change);
      }
    }
    if (changes.isEmpty()) {
      return;
    }
    List<ValueKey> unused = new ArrayList<>();
    db.sql(
            """
            INSERT INTO distincts SELECT ?, * FROM unnest(?::uuid[], ?::uuid[], ?::bigint[])
            ON CONFLICT (view, key, value_hash) DO UPDATE SET uses = distincts.uses + excluded.uses
            RETURNING key, value_hash, uses
            """)
        .params(
            view,
            changes.keySet().stream().map(ValueKey::group).toArray(UUID[]::new),
            changes.keySet().stream().map(ValueKey::value).toArray(UUID[]::new),
            changes.values().stream().mapToLong(CountChange::change).toArray())
        .query(
            row -> {
              var use = new ValueKey(uuid(row, "key"), uuid(row, "value_hash"));
              CountChange change = Objects.requireNonNull(changes.get(use));
              change.group().setUseCount(change.value(), row.getLong("uses"));
              if (row.getLong("uses") == 0) {
                unused.add(use);
              }
            });
    if (!unused.isEmpty()) {
      db.sql(
              """
              DELETE FROM distincts
              WHERE view = ? AND (key, value_hash) IN (SELECT * FROM unnest(?::uuid[], ?::uuid[]))
              """)
          .params(
              view,
              unused.stream().map(ValueKey::group).toArray(UUID[]::new),
              unused.stream().map(ValueKey::value).toArray(UUID[]::new))
          .update();
    }
  }
}
