package dev.tendril.lifelog.history;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.Lists;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.state.StoredSubject;
import dev.tendril.lifelog.subjects.ReadingId;
import dev.tendril.lifelog.subjects.SizeLimitedPage;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.platform.JdbcColumnConverter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Lists individually erased readings and items, and subjects whose readings are all erased. */
@Component
final class ErasedValueRepository {
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record ErasedValue(
      String reading,
      @Schema(description = "The reading's") Instant time,
      @Schema(description = "Absent if the whole reading was erased") @Nullable String item,
      @Schema(implementation = Map.class) ItemValues values,
      Instant erased,
      @JsonIgnore long serial) {}

  record ErasedSubject(String type, String id, @JsonIgnore long key) {}

  /** A paging position. The list is ordered by revision, then by item name. */
  private record Cursor(long serial, String item) {
    static Cursor parse(String text) {
      String[] halves = text.split(" ", 2);
      return new Cursor(Long.parseLong(halves[0]), halves[1]);
    }
  }

  /**
   * Selects each erased item with its last value. It also selects whole readings (as item '') that
   * were erased individually, not just by a bulk erasure, and have not been restored since.
   */
  private static final String STILL_ERASED =
      """
      SELECT * FROM (
        SELECT DISTINCT ON (e.time, e.identity, gone.item)
          e.time, e.identity, e.serial, e.revised, gone.item, gone.items::text
        FROM revisions e JOIN revised_readings r USING (subject, time, identity), LATERAL (
          SELECT key, json_build_object(key, value) FROM json_each(e.was_items)
          WHERE r.items -> key IS NULL
          UNION ALL
          SELECT '', r.items WHERE r.erased AND NOT EXISTS (
            SELECT FROM revisions later
            WHERE (later.subject, later.time, later.identity) = (e.subject, e.time, e.identity)
              AND later.serial > e.serial AND NOT later.was_erased)
        ) gone (item, items)
        WHERE e.subject = ? AND e.erasure IS NULL
        ORDER BY e.time, e.identity, gone.item, e.serial DESC
      ) erased WHERE (serial, item) < (?, ?) ORDER BY serial DESC, item DESC LIMIT ?
      """;

  private final JdbcClient db;
  private final LifelogReader lifelog;

  ErasedValueRepository(JdbcClient db, LifelogReader lifelog) {
    this.db = db;
    this.lifelog = lifelog;
  }

  /** Lists the most recently erased first. */
  Page<ErasedValue> list(long subject, PagingParams paging) {
    Cursor after = paging.after(Cursor::parse).orElse(new Cursor(Long.MAX_VALUE, ""));
    SizeLimitedPage<ErasedValue> chunk =
        db.sql(SizeLimitedPage.sql(STILL_ERASED, "serial DESC, item DESC"))
            .params(subject, after.serial(), after.item(), paging.fetch())
            .query(SizeLimitedPage.of(paging.fetch(), ErasedValueRepository::erasedValue));
    return paging.page(
        chunk.rows(),
        chunk.full(),
        last -> last.serial() + " " + Objects.toString(last.item(), ""));
  }

  /** The item's most recent value in the earlier versions of the reading. */
  Optional<ItemValues> lastValue(long subject, ReadingId reading, String item) {
    return db.sql(
            """
            SELECT json_build_object(key, value)::text AS items FROM revisions, json_each(was_items)
            WHERE (subject, time, identity) = (?, ?, ?) AND lower(key) = lower(?)
            ORDER BY serial DESC LIMIT 1
            """)
        .params(subject, JdbcColumnConverter.timestamp(reading.time()), reading.identity(), item)
        .query((row, index) -> JdbcColumnConverter.json(row, "items", ItemValues.class))
        .optional();
  }

  /** Lists subjects whose readings are all erased, but not those whose readings all expired. */
  Page<ErasedSubject> subjects(List<SubjectType> types, PagingParams paging) {
    String sql =
        """
        SELECT type, id, key FROM subjects s
        WHERE type = ANY (?) AND items IS NULL AND key > ?
          AND EXISTS (SELECT FROM revised_readings WHERE subject = s.key)
        ORDER BY key LIMIT ?
        """;
    String[] names = types.stream().map(SubjectType::name).toArray(String[]::new);
    var query = db.sql(sql).params(names, paging.after(Long::valueOf).orElse(0L), paging.fetch());
    Page<ErasedSubject> saved =
        paging.page(query.query(ErasedSubject.class).list(), last -> String.valueOf(last.key()));
    // The table is saved behind the change log, which may hold a newer reading.
    Set<Long> stillErased = new HashSet<>();
    var ids = Lists.transform(saved.items(), each -> new SubjectId(each.type(), each.id()));
    for (StoredSubject subject : lifelog.states().findEach(ids)) {
      if (subject.state() == null) {
        stillErased.add(subject.key());
      }
    }
    var items = saved.items().stream().filter(each -> stillErased.contains(each.key())).toList();
    return new Page<>(items, saved.next());
  }

  private static ErasedValue erasedValue(ResultSet row, int index) throws SQLException {
    ReadingId id = new ReadingId(JdbcColumnConverter.instant(row, "time"), row.getLong("identity"));
    String item = row.getString("item");
    return new ErasedValue(
        id.toString(),
        id.time(),
        item.isEmpty() ? null : item,
        JdbcColumnConverter.json(row, "items", ItemValues.class),
        JdbcColumnConverter.instant(row, "revised"),
        row.getLong("serial"));
  }
}
