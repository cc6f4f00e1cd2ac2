package dev.tendril.history.segments;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.columns.ItemArrayMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a segment (a Parquet file of readings) back into readings. */
final class SegmentRowDecoder {
  private static final ValuePart[] PARTS = ValuePart.values();

  private final Segment segment;
  private final List<String> columns = new ArrayList<>();
  private final int sourceColumn;
  private final int restColumn;
  private final List<ItemDecoder> items = new ArrayList<>();
  private DuckDBReadableVector[] vectors = {};
  private SubjectId subject;

  /** Reads only the items that the filter needs, and maybe some that share a column with them. */
  SegmentRowDecoder(Segment segment, ReadingFilter filter) {
    this.segment = segment;
    subject = new SubjectId(segment.type(), segment.firstId());
    Collections.addAll(
        columns, "id", "epoch_us(time)", "identity", "epoch_us(received)", "arrival", "algorithm");
    sourceColumn = segment.sources().size() > 1 ? select("source") : -1;
    List<ItemLayout> needed =
        segment.layout().items().stream().filter(item -> filter.needs(item.name())).toList();
    needed.stream()
        .filter(ItemLayout::hasColumns)
        .forEach(item -> items.add(new ItemDecoder(item)));
    restColumn = items.size() < needed.size() ? select(SegmentLayout.REST) : -1;
  }

  /** The SELECT list whose rows it decodes. */
  String columns() {
    return String.join(", ", columns);
  }

  boolean readsRest() {
    return restColumn >= 0;
  }

  void moveTo(DuckDBDataChunkReader chunk) {
    vectors =
        IntStream.range(0, columns.size())
            .mapToObj(chunk::vector)
            .toArray(DuckDBReadableVector[]::new);
  }

  LoggedReading decode(int row) {
    String id = vectors[0].getString(row);
    if (!id.equals(subject.id())) {
      subject = new SubjectId(segment.type(), id);
    }
    return new LoggedReading(
        subject,
        EpochMicros.toInstant(vectors[1].getLong(row)),
        vectors[2].getLong(row),
        EpochMicros.toInstant(vectors[3].getLong(row)),
        vectors[4].getLong(row),
        sourceColumn < 0 ? segment.sources().get(0) : vectors[sourceColumn].getString(row),
        (int) vectors[5].getLong(row),
        values(row),
        false);
  }

  private ItemValues values(int row) {
    Object[] pairs = new Object[2 * items.size()];
    int size = 0;
    for (ItemDecoder item : items) {
      Object value = item.value(row);
      if (value != null) {
        pairs[size++] = item.name;
        pairs[size++] = value;
      }
    }
    Map<String, Object> map =
        ItemArrayMap.of(size == pairs.length ? pairs : Arrays.copyOf(pairs, size));
    if (readsRest() && !vectors[restColumn].isNull(row)) {
      map = new LinkedHashMap<>(map);
      String rest = vectors[restColumn].getString(row);
      map.putAll(JsonMappers.TEXT.readValue(rest, ItemValues.class).map());
    }
    return new ItemValues(map);
  }

  private int select(String column) {
    columns.add(column);
    return columns.size() - 1;
  }

  /** Joins the parts of one item's value. */
  @SuppressWarnings("EnumOrdinal") // An array is the quickest map, and this is read for each value.
  private final class ItemDecoder {
    private final String name;
    private final double factor;
    private final int[] columnOfPart = new int[PARTS.length];

    ItemDecoder(ItemLayout item) {
      name = item.name();
      factor = item.isScaled() ? (double) item.factor() : 0;
      Arrays.fill(columnOfPart, -1);
      item.parts().forEach(part -> columnOfPart[part.ordinal()] = select(item.column(part)));
    }

    @Nullable Object value(int row) {
      if (has(ValuePart.EXACT, row)) {
        return json(ValuePart.EXACT, row);
      }
      if (has(ValuePart.NUMBER, row)) {
        double number = number(ValuePart.NUMBER, row);
        if (ValuePart.isWhole(number) && !has(ValuePart.FRACTION, row)) {
          return (long) number;
        }
        return number;
      }
      if (has(ValuePart.LAT, row)) {
        return new Point(number(ValuePart.LAT, row), number(ValuePart.LON, row));
      }
      if (has(ValuePart.TEXT, row)) {
        return vector(ValuePart.TEXT).getString(row);
      }
      if (has(ValuePart.BOOLEAN, row)) {
        return vector(ValuePart.BOOLEAN).getBoolean(row);
      }
      return has(ValuePart.JSON, row) ? json(ValuePart.JSON, row) : null;
    }

    private boolean has(ValuePart part, int row) {
      return columnOfPart[part.ordinal()] >= 0 && !vector(part).isNull(row);
    }

    private double number(ValuePart part, int row) {
      return factor == 0 ? vector(part).getDouble(row) : vector(part).getLong(row) / factor;
    }

    private Object json(ValuePart part, int row) {
      return ItemValues.value(
          JsonMappers.TEXT.readValue(vector(part).getString(row), Object.class));
    }

    private DuckDBReadableVector vector(ValuePart part) {
      return vectors[columnOfPart[part.ordinal()]];
    }
  }
}
