package dev.tendril.lifelog.journal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import dev.tendril.platform.JdbcColumnConverter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Caches subjects' current state for the writer, and saves each changed subject once per
 * transaction. Ids passed in must use the stored spelling of their type.
 */
public final class SubjectWriteCache {
  /** About how many bytes of state stay in memory. */
  private static final long MEMORY = 32 << 20;

  private final JdbcClient db;
  private final Cache<SubjectId, CachedSubject> cache =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MEMORY)
          .<SubjectId, CachedSubject>weigher((id, subject) -> weight(subject.state()))
          .build();

  /** The subjects that the open transaction uses, held here so the cache cannot evict them. */
  private final Map<SubjectId, CachedSubject> pinned = new HashMap<>();

  private final Set<CachedSubject> changed = new LinkedHashSet<>();

  SubjectWriteCache(JdbcClient db) {
    this.db = db;
  }

  public Optional<CachedSubject> find(SubjectId id) {
    load(List.of(id));
    return Optional.ofNullable(pinned.get(id));
  }

  /** Returns a map that includes these subjects, inserting those that are new. */
  public Map<SubjectId, CachedSubject> getOrCreate(Set<SubjectId> ids) {
    List<SubjectId> missing = load(ids);
    if (!missing.isEmpty()) {
      loadRows(
          "INSERT INTO subjects (type, id) SELECT * FROM unnest(?::text[], ?::text[]) RETURNING *, NULL::timestamptz AS latest",
          missing);
    }
    return pinned;
  }

  public void setState(CachedSubject subject, @Nullable SubjectState state) {
    subject.state(state);
    changed.add(subject);
  }

  public void setCustody(CachedSubject subject, @Nullable SubjectRelayState custody) {
    subject.custody(custody);
    changed.add(subject);
  }

  /** Deletes the subject's row, and with it the only link from its id to its readings. */
  public void delete(CachedSubject subject) {
    db.sql("DELETE FROM subjects WHERE key = ?").param(subject.key()).update();
    changed.remove(subject);
    pinned.remove(subject.id());
    cache.invalidate(subject.id());
  }

  void flush() {
    if (!changed.isEmpty()) {
      write(List.copyOf(changed));
    }
    cache.putAll(pinned);
    pinned.clear();
    changed.clear();
  }

  void invalidate() {
    cache.invalidateAll();
    pinned.clear();
    changed.clear();
  }

  /** Loads and pins the subjects that exist, and returns the ids of the others. */
  private List<SubjectId> load(Collection<SubjectId> ids) {
    List<SubjectId> missing = new ArrayList<>();
    for (SubjectId id : ids) {
      if (pinned.computeIfAbsent(id, cache::getIfPresent) == null) {
        missing.add(id);
      }
    }
    if (!missing.isEmpty()) {
      // LATERAL with LIMIT forces an index lookup, whatever the planner's size estimates.
      loadRows(
          """
          SELECT s.*, (SELECT max(time) FROM readings WHERE subject = s.key) AS latest
          FROM unnest(?::text[], ?::text[]) w (type, id),
          LATERAL (SELECT * FROM subjects WHERE type = w.type AND id = w.id LIMIT 1) s
          """,
          missing);
      missing.removeIf(pinned::containsKey);
    }
    return missing;
  }

  private void loadRows(String sql, List<SubjectId> ids) {
    db.sql(sql)
        .params(
            ids.stream().map(SubjectId::type).toArray(String[]::new),
            ids.stream().map(SubjectId::id).toArray(String[]::new))
        .query((RowCallbackHandler) this::loadRows);
  }

  private void loadRows(ResultSet row) throws SQLException {
    SubjectId id = LifelogRowMappers.subject(row);
    pinned.put(
        id,
        new CachedSubject(
            row.getLong("key"),
            id,
            row.getString("items") == null ? null : LifelogRowMappers.state(row),
            LifelogRowMappers.custody(row),
            LifelogRowMappers.outOfServiceSince(row),
            row.getObject("latest") == null
                ? Long.MIN_VALUE
                : EpochMicros.of(JdbcColumnConverter.instant(row, "latest"))));
  }

  private void write(List<CachedSubject> subjects) {
    int count = subjects.size();
    long[] keys = new long[count];
    Long[] times = new Long[count];
    Long[] arrivals = new Long[count];
    String[] items = new String[count];
    String[] older = new String[count];
    String[] custody = new String[count];
    Long[] outOfService = new Long[count];
    for (int i = 0; i < count; i++) {
      keys[i] = subjects.get(i).key();
      SubjectState state = subjects.get(i).state();
      SubjectRelayState marked = subjects.get(i).custody();
      if (marked != null) {
        custody[i] = JsonMappers.TEXT.writeValueAsString(marked);
      }
      Instant since = subjects.get(i).outOfServiceSince();
      if (since != null) {
        outOfService[i] = EpochMicros.of(since);
      }
      if (state != null) {
        times[i] = EpochMicros.of(state.time());
        arrivals[i] = EpochMicros.of(state.received());
        items[i] = JsonMappers.TEXT.writeValueAsString(state.values());
        older[i] =
            state.older().isEmpty() ? "{}" : JsonMappers.TEXT.writeValueAsString(state.older());
      }
    }
    db.sql(
            """
            UPDATE subjects s
            SET time = at_micros(n.time), received = at_micros(n.received), items = n.items::jsonb, older = n.older::jsonb,
              custody = n.custody::jsonb, out_of_service_since = at_micros(n.out_of_service)
            FROM unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::text[], ?::text[], ?::text[], ?::bigint[])
              n (key, time, received, items, older, custody, out_of_service)
            WHERE s.key = n.key
            """)
        .params(keys, times, arrivals, items, older, custody, outOfService)
        .update();
  }

  private static int weight(@Nullable SubjectState state) {
    return 300 + (state == null ? 0 : state.values().footprint());
  }
}
