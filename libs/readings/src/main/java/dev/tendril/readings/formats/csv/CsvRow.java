package dev.tendril.readings.formats.csv;

import java.util.List;
import java.util.Map;

/** A CSV row: its line number, trimmed cells, and the untrimmed text of quoted cells by index. */
record CsvRow(long line, List<String> cells, Map<Integer, String> quoted) {
  /** The non-blank cells of a column. */
  static List<String> filled(List<CsvRow> rows, int column) {
    return rows.stream().map(row -> row.cell(column)).filter(cell -> !cell.isEmpty()).toList();
  }

  /** The cell in this column; empty if the row is shorter. */
  String cell(int column) {
    return column < cells.size() ? cells.get(column) : "";
  }

  /** The number of cells, excluding trailing blank ones. */
  int width() {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }
}
