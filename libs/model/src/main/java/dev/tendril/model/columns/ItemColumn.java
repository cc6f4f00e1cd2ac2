package dev.tendril.model.columns;

import static dev.tendril.model.columns.ReadingColumnsBuilder.DEGREE_SCALE;
import static dev.tendril.model.columns.ReadingColumnsBuilder.NUMBER_SCALE;

import dev.tendril.model.Point;
import java.util.Arrays;

/**
 * The values in a batch that have one item name and one type, in the order of their rows. A row
 * without such a value takes no room, so the accessors take an index below {@link #size}, not a
 * row. Call only those that fit the {@link #type}.
 */
public final class ItemColumn {
  private final String name;
  private final ColumnType type;
  private final String[] texts;
  private final int[] rows;

  /** A number's bits, a text's place in {@link #texts}, or two for a point. */
  private final long[] words;

  /** Kept as Smile, which is many times smaller than maps and lists. */
  private final byte[][] json;

  private int size;

  ItemColumn(String name, ColumnType type, int capacity, String[] texts) {
    this.name = name;
    this.type = type;
    this.texts = texts;
    rows = new int[capacity];
    words = new long[type == ColumnType.POINT ? 2 * capacity : capacity];
    json = new byte[type == ColumnType.JSON ? capacity : 0][];
  }

  public String name() {
    return name;
  }

  public ColumnType type() {
    return type;
  }

  public int size() {
    return size;
  }

  public int row(int index) {
    return rows[index];
  }

  /** The index of the row's value; negative if this column has none for the row. */
  public int indexOf(int row) {
    return row < size && rows[row] == row ? row : Arrays.binarySearch(rows, row);
  }

  public long longValue(int index) {
    return words[index];
  }

  public double doubleValue(int index) {
    return Double.longBitsToDouble(words[index]);
  }

  public boolean booleanValue(int index) {
    return words[index] != 0;
  }

  public String text(int index) {
    return texts[(int) words[index]];
  }

  public double lat(int index) {
    return doubleValue(2 * index);
  }

  public double lon(int index) {
    return doubleValue(2 * index + 1);
  }

  /** The value as an object, whatever the type. */
  public Object value(int index) {
    return switch (type) {
      case LONG -> longValue(index);
      case DOUBLE -> doubleValue(index);
      case TEXT -> text(index);
      case BOOLEAN -> booleanValue(index);
      case POINT -> new Point(lat(index), lon(index));
      case JSON -> EmbeddedSmile.MAPPER.readValue(json[index], Object.class);
    };
  }

  byte[] smile(int index) {
    return json[index];
  }

  /** Decodes the column's next value, and returns its index. */
  int read(int row, VarintReader in) {
    rows[size] = row;
    switch (type) {
      case LONG -> words[size] = in.signed();
      case DOUBLE -> words[size] = Double.doubleToRawLongBits(in.decimal(NUMBER_SCALE));
      case TEXT, BOOLEAN -> words[size] = in.unsigned();
      case POINT -> {
        words[2 * size] = Double.doubleToRawLongBits(in.decimal(DEGREE_SCALE));
        words[2 * size + 1] = Double.doubleToRawLongBits(in.decimal(DEGREE_SCALE));
      }
      case JSON -> json[size] = in.bytes();
    }
    return size++;
  }
}
