package dev.tendril.readings.formats.csv;

import java.util.List;

/** The cells of one record, without the spaces around them, and the line that it starts on. */
record Row(long line, List<String> cells) {
  /** Blank past the row's end. */
  String cell(int column) {
    return column < cells.size() ? cells.get(column) : "";
  }

  /** The number of cells up to the last that is not blank. */
  int width() {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }
}
