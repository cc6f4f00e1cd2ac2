package dev.tendril.model.columns;

import dev.tendril.model.ItemValues;
import dev.tendril.model.RelayMetadata;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch's bytes, read into arrays. {@link ReadingColumnsBuilder} describes the format. */
final class DecodedColumns {
  final List<String> subjects;
  final List<ItemColumn> columns;
  final int[] subjectIndexes;
  final long[] times;
  final long[] identities;
  final @Nullable RelayMetadata[] marks;

  /** A cell is one item of one row. A row's cells reach from its entry here to the next row's. */
  private final int[] firstCells;

  private final ItemColumn[] cellColumns;
  private final int[] cellIndexes;

  /** Reads all that follows the header. */
  DecodedColumns(VarintReader in, int rows, int cells) {
    subjects = List.of(texts(in));
    String[] texts = texts(in);
    ItemColumn[] table = new ItemColumn[in.count()];
    for (int i = 0; i < table.length; i++) {
      table[i] = new ItemColumn(in.text(), ColumnType.BY_CODE.get(in.index()), in.count(), texts);
    }
    columns = List.of(table);
    byte[] relayed = in.bytes();
    RelayMetadata[] distinctMarks =
        relayed.length == 0
            ? new RelayMetadata[0]
            : EmbeddedSmile.MAPPER.readValue(relayed, RelayMetadata[].class);

    subjectIndexes = new int[rows];
    times = new long[rows];
    identities = new long[rows];
    marks = new RelayMetadata[rows];
    firstCells = new int[rows + 1];
    cellColumns = new ItemColumn[cells];
    cellIndexes = new int[cells];
    for (int row = 0; row < rows; row++) {
      subjectIndexes[row] = in.index();
      times[row] = (row == 0 ? 0 : times[row - 1]) + in.signed();
      identities[row] = in.fixed();
      int mark = in.index();
      marks[row] = mark == 0 ? null : distinctMarks[mark - 1];
      firstCells[row + 1] = firstCells[row] + in.count();
      for (int cell = firstCells[row]; cell < firstCells[row + 1]; cell++) {
        cellColumns[cell] = table[in.index()];
        cellIndexes[cell] = cellColumns[cell].read(row, in);
      }
    }
  }

  /** Estimates the heap that a batch takes, as bytes and as arrays together. */
  static long footprint(long encodedBytes, long rows, long cells, long texts, long columns) {
    return 300 + 2 * encodedBytes + 28 * rows + 24 * cells + 48 * texts + 150 * columns;
  }

  int itemCount(int row) {
    return firstCells[row + 1] - firstCells[row];
  }

  ItemColumn column(int row, int item) {
    return cellColumns[firstCells[row] + item];
  }

  int indexInColumn(int row, int item) {
    return cellIndexes[firstCells[row] + item];
  }

  ItemValues values(int row) {
    Object[] pairs = new Object[2 * itemCount(row)];
    for (int i = 0, cell = firstCells[row]; i < pairs.length; i += 2, cell++) {
      pairs[i] = cellColumns[cell].name();
      pairs[i + 1] = cellColumns[cell].value(cellIndexes[cell]);
    }
    return new ItemValues(ItemArrayMap.of(pairs));
  }

  private static String[] texts(VarintReader in) {
    String[] texts = new String[in.count()];
    for (int i = 0; i < texts.length; i++) {
      texts[i] = in.text();
    }
    return texts;
  }
}
