package dev.tendril.history.segments;

import dev.tendril.model.columns.ItemColumn;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads one item from batches, with no search. It must be given each batch's every row in turn. */
final class BatchItemReader implements Function<BatchRow, @Nullable Object> {
  private final String name;

  /** The current batch has a column for each type of value that the item takes. */
  private ItemColumn[] columns = {};

  private int[] nextIndexes = {};

  BatchItemReader(String name) {
    this.name = name;
  }

  @Override
  public @Nullable Object apply(BatchRow row) {
    if (row.row() == 0) {
      columns =
          row.batch().readings().columns().stream()
              .filter(column -> column.name().equals(name))
              .toArray(ItemColumn[]::new);
      nextIndexes = new int[columns.length];
    }
    for (int i = 0; i < columns.length; i++) {
      if (nextIndexes[i] < columns[i].size() && columns[i].row(nextIndexes[i]) == row.row()) {
        return columns[i].value(nextIndexes[i]++);
      }
    }
    return null;
  }
}
