package dev.tendril.results;

import dev.tendril.web.SafeCsvWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a header and the rows as CSV, with text escaped as in an export of readings. */
final class CsvResultWriter implements ResultRowWriter {
  private final SafeCsvWriter sheet;
  private final FlatResultColumns flat;

  CsvResultWriter(OutputStream out, List<ResultColumn> columns) {
    sheet = new SafeCsvWriter(out);
    flat = new FlatResultColumns(columns);
    sheet.row(flat.columns().stream().map(ResultColumn::name).toList());
  }

  @Override
  public void write(List<? extends @Nullable Object> row) {
    List<@Nullable Object> cells = flat.cells(row);
    if (cells.size() == 1 && cells.get(0) == null) {
      // CSV readers skip an empty line.
      cells.set(0, "");
    }
    cells.replaceAll(cell -> cell == null ? null : SafeCsvWriter.keepingText(cell));
    sheet.row(cells);
  }

  @Override
  public void finish() throws IOException {
    sheet.finish();
  }
}
