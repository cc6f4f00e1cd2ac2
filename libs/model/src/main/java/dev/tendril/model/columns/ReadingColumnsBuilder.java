package dev.tendril.model.columns;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.RelayMetadata;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes readings as they are added. The bytes stay in queues and in the change log across
 * upgrades, so a change to this format needs a new {@link #FORMAT}.
 *
 * <pre>
 * header    format, rows, cells (items of all rows), texts in both dictionaries, columns,
 *           earliest time, latest time
 * subjects  count, each id
 * texts     count, each text value; a short one only once
 * columns   count; for each its item name, type and number of values
 * marks     the distinct relay metadata, as a Smile array; no bytes if there are none
 * rows      for each its subject's index, time since the previous row, identity, marks' index
 *           (from 1; 0 for none) and item count; then each item's column index and value
 * </pre>
 */
public final class ReadingColumnsBuilder {
  static final int FORMAT = 1;

  /** A number with up to three decimals takes four bytes, as does a coordinate with up to seven. */
  static final double NUMBER_SCALE = 1e3;

  static final double DEGREE_SCALE = 1e7;

  /** Longer texts are repeated, so that limits on a batch's bytes also limit its readers' work. */
  private static final int LONGEST_SHARED_TEXT = 64;

  private record ColumnKey(String name, ColumnType type) {}

  private static final class Column {
    final ColumnKey key;
    final int index;
    int size;

    /** The column of the value that came after this column's last one. */
    @Nullable Column successor;

    Column(ColumnKey key, int index) {
      this.key = key;
      this.index = index;
    }
  }

  private final TextDictionary subjects = new TextDictionary();
  private final TextDictionary texts = new TextDictionary();
  private final Map<ColumnKey, Column> columnsByKey = new HashMap<>();
  private final List<Column> columns = new ArrayList<>();
  private final Map<RelayMetadata, Integer> marks = new LinkedHashMap<>();
  private final VarintWriter rows = new VarintWriter(128);
  private final BiConsumer<String, Object> addItem = this::addItem;
  private Column lastColumn = new Column(new ColumnKey("", ColumnType.JSON), -1);
  private int size;
  private int cells;
  private int columnBytes;
  private long lastTime;
  private long earliest = Long.MAX_VALUE;
  private long latest = Long.MIN_VALUE;

  ReadingColumnsBuilder() {}

  public void add(Reading reading) {
    long micros = EpochMicros.of(reading.time());
    add(reading.subject(), micros, reading.identity(), reading.values(), reading.marks());
  }

  public void add(
      String subject,
      long timeMicros,
      long identity,
      ItemValues values,
      @Nullable RelayMetadata relayed) {
    startRow(subject, timeMicros, identity, relayed, values.map().size());
    values.map().forEach(addItem);
  }

  /** Adds one row of another batch. */
  public void add(ReadingColumns from, int row) {
    int items = from.itemCount(row);
    startRow(from.subject(row), from.timeMicros(row), from.identity(row), from.marks(row), items);
    for (int item = 0; item < items; item++) {
      copyItem(from.column(row, item), from.indexInColumn(row, item));
    }
  }

  public int size() {
    return size;
  }

  /** About how many bytes the batch has so far, without its relay metadata. */
  public int encodedSize() {
    return subjects.encodedSize() + texts.encodedSize() + columnBytes + rows.size();
  }

  /** About what {@link ReadingColumns#footprint} will be. */
  public long footprint() {
    int textCount = subjects.size() + texts.size();
    return DecodedColumns.footprint(encodedSize(), size, cells, textCount, columns.size());
  }

  public ReadingColumns build() {
    VarintWriter head = new VarintWriter(64 + encodedSize() - rows.size());
    head.unsigned(FORMAT);
    head.unsigned(size);
    head.unsigned(cells);
    head.unsigned(subjects.size() + texts.size());
    head.unsigned(columns.size());
    head.signed(size == 0 ? 0 : earliest);
    head.signed(size == 0 ? 0 : latest);
    subjects.writeTo(head);
    texts.writeTo(head);
    head.unsigned(columns.size());
    for (Column column : columns) {
      head.text(column.key.name());
      head.unsigned(ColumnType.BY_CODE.indexOf(column.key.type()));
      head.unsigned(column.size);
    }
    head.bytes(
        marks.isEmpty() ? new byte[0] : EmbeddedSmile.MAPPER.writeValueAsBytes(marks.keySet()));
    return ReadingColumns.decode(head.followedBy(rows));
  }

  private void startRow(
      String subject, long timeMicros, long identity, @Nullable RelayMetadata relayed, int items) {
    rows.unsigned(subjects.indexOf(subject));
    rows.signed(timeMicros - lastTime);
    rows.fixed(identity);
    rows.unsigned(relayed == null ? 0 : marks.computeIfAbsent(relayed, key -> marks.size() + 1));
    rows.unsigned(items);
    lastTime = timeMicros;
    earliest = Math.min(earliest, timeMicros);
    latest = Math.max(latest, timeMicros);
    size++;
  }

  private void startItem(String name, ColumnType type) {
    Column column = column(name, type);
    column.size++;
    cells++;
    rows.unsigned(column.index);
  }

  /** Does what {@link #addItem} does, without making an object of the value. */
  private void copyItem(ItemColumn from, int index) {
    startItem(from.name(), from.type());
    switch (from.type()) {
      case LONG -> rows.signed(from.longValue(index));
      case DOUBLE -> rows.decimal(from.doubleValue(index), NUMBER_SCALE);
      case TEXT -> rows.unsigned(textIndex(from.text(index)));
      case BOOLEAN -> rows.unsigned(from.booleanValue(index) ? 1 : 0);
      case POINT -> {
        rows.decimal(from.lat(index), DEGREE_SCALE);
        rows.decimal(from.lon(index), DEGREE_SCALE);
      }
      case JSON -> rows.bytes(from.smile(index));
    }
  }

  private void addItem(String name, Object value) {
    ColumnType type = ColumnType.of(value);
    startItem(name, type);
    switch (type) {
      case LONG -> rows.signed((Long) value);
      case DOUBLE -> rows.decimal((Double) value, NUMBER_SCALE);
      case TEXT -> rows.unsigned(textIndex((String) value));
      case BOOLEAN -> rows.unsigned((Boolean) value ? 1 : 0);
      case POINT -> {
        rows.decimal(((Point) value).lat(), DEGREE_SCALE);
        rows.decimal(((Point) value).lon(), DEGREE_SCALE);
      }
      case JSON -> rows.bytes(EmbeddedSmile.MAPPER.writeValueAsBytes(value));
    }
  }

  private int textIndex(String text) {
    return text.length() <= LONGEST_SHARED_TEXT ? texts.indexOf(text) : texts.append(text);
  }

  /** Most readings repeat the items of the one before, so a look-up by name is rarely needed. */
  private Column column(String name, ColumnType type) {
    Column column = lastColumn.successor;
    if (column == null || column.key.type() != type || !column.key.name().equals(name)) {
      column = columnsByKey.computeIfAbsent(new ColumnKey(name, type), this::newColumn);
      lastColumn.successor = column;
    }
    lastColumn = column;
    return column;
  }

  private Column newColumn(ColumnKey key) {
    Column column = new Column(key, columns.size());
    columns.add(column);
    columnBytes += key.name().length() + 4;
    return column;
  }
}
