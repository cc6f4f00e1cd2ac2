package dev.tendril.history.readings;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.ValueKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;

/** Reads a relation's values from their JSON, and checks that the typed columns agree. */
final class SqlRelationRows {
  static final String ABSENT = "absent";

  private SqlRelationRows() {}

  static List<List<Object>> read(LifelogSql sql, SqlRelation relation) {
    StringBuilder select = new StringBuilder("SELECT type, id, epoch_us(time), epoch_us(received)");
    for (int i = 0; i < relation.items().size(); i++) {
      select.append(", j#, n#, t#, b#, lat#, lon#".replace("#", String.valueOf(i)));
      select.append(
          relation.items().get(i).scale() < 0
              ? ", NULL::BIGINT".repeat(3)
              : ", k#, k#_lat, k#_lon".replace("#", String.valueOf(i)));
    }
    Set<String> columns = Set.copyOf(Splitter.on(", ").splitToList(select));
    List<List<Object>> rows = new ArrayList<>();
    sql.session()
        .query(
            select + " FROM (" + relation.select(columns) + ")",
            chunk -> chunk.stream().forEach(row -> rows.add(row(chunk, row, relation))));
    return rows;
  }

  /** What {@link #read} gives for a reading. */
  static List<Object> expected(LoggedReading reading, List<String> items) {
    List<Object> row = new ArrayList<>();
    Collections.addAll(row, reading.subject().type(), reading.subject().id());
    Collections.addAll(row, EpochMicros.of(reading.time()), EpochMicros.of(reading.received()));
    items.forEach(item -> row.add(reading.values().map().getOrDefault(item, ABSENT)));
    return row;
  }

  private static List<Object> row(DuckDBDataChunkReader chunk, long at, SqlRelation relation) {
    List<Object> row = new ArrayList<>();
    Collections.addAll(row, chunk.vector(0).getString(at), chunk.vector(1).getString(at));
    Collections.addAll(row, chunk.vector(2).getLong(at), chunk.vector(3).getLong(at));
    assertThat(EpochMicros.toInstant(chunk.vector(2).getLong(at)))
        .isBetween(relation.earliest(), relation.latest());
    for (int i = 0; i < relation.items().size(); i++) {
      row.add(value(chunk, 4 + 9 * i, at, relation.items().get(i)));
    }
    return row;
  }

  private static Object value(
      DuckDBDataChunkReader chunk, int first, long at, SqlRelation.Item item) {
    String json = chunk.vector(first).getString(at);
    Object value =
        json == null ? null : ItemValues.value(JsonMappers.TEXT.readValue(json, Object.class));
    List<Object> typed = new ArrayList<>();
    for (int column = first + 1; column <= first + 8; column++) {
      DuckDBReadableVector vector = chunk.vector(column);
      typed.add(vector.isNull(at) ? null : cell(vector, at));
    }
    assertThat(typed)
        .containsExactly(
            value instanceof Number number ? number.doubleValue() + 0.0 : null,
            value instanceof String ? value : null,
            value instanceof Boolean ? value : null,
            value instanceof Point point ? point.lat() + 0.0 : null,
            value instanceof Point point ? point.lon() + 0.0 : null,
            value instanceof Number number ? scaled(number, item) : null,
            value instanceof Point point ? scaled(point.lat(), item) : null,
            value instanceof Point point ? scaled(point.lon(), item) : null);
    if (value == null) {
      return ABSENT;
    }
    assertThat(item.kinds()).contains(ValueKind.of(value));
    return value;
  }

  private static Long scaled(Number number, SqlRelation.Item item) {
    return item.scale() < 0
        ? null
        : new BigDecimal(number.toString()).movePointRight(item.scale()).longValueExact();
  }

  private static Object cell(DuckDBReadableVector vector, long at) {
    return switch (vector.getType()) {
      case DOUBLE -> vector.getDouble(at);
      case BIGINT -> vector.getLong(at);
      case BOOLEAN -> vector.getBoolean(at);
      default -> vector.getString(at);
    };
  }
}
