package dev.tendril.readings.formats.csv;

import static dev.tendril.readings.decoding.UnusedGeoTimeFieldFinder.CLOCK;
import static dev.tendril.readings.formats.csv.CsvColumnMapping.ColumnRole.TIME;

import dev.tendril.readings.decoding.UnusedGeoTimeFieldFinder;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a CSV file's time: one column, or a date, a time of day and AM or PM side by side. */
record CsvTimeColumnFinder(CsvColumnMapping columns, List<CsvRow> sample) {
  private static final Pattern CLOCK_NAME =
      Pattern.compile(
          "(local|gps|utc|gmt|fix)?(time|hour|clock|(uhr)?zeit|hora|heure)(local|utc|gmt|ofday)?");
  private static final Pattern HALF_OF_DAY = Pattern.compile("ampm|meridiem");

  void find() {
    if (!columns.isDecided(TIME)) {
      findDateAndClock();
      columns.takeUsual(TIME, columns.candidates(TIME));
      findRestOfTime();
    }
  }

  /** Uses two columns as the time if one holds only dates and the other only times of day. */
  private void findDateAndClock() {
    List<Integer> found = columns.candidates(TIME);
    if (found.size() != 2 || columns.isExport()) {
      return;
    }
    for (int i = 0; i < 2; i++) {
      int date = found.get(i);
      int clock = found.get(1 - i);
      if (holdsClocks(clock) && sample.stream().noneMatch(row -> row.cell(date).contains(":"))) {
        columns.take(TIME, List.of(date, clock));
      }
    }
  }

  /** Appends a time-of-day column to a date-only column, and an AM/PM column to a time. */
  private void findRestOfTime() {
    List<String> clocks = lastOfTime();
    if (!clocks.isEmpty()
        && clocks.stream().noneMatch(cell -> cell.contains(":"))
        && clocks.stream().anyMatch(UnusedGeoTimeFieldFinder::isDateAlone)) {
      joinToTime(columns.matching(CLOCK_NAME).stream().filter(this::holdsClocks).toList());
    }
    if (lastOfTime().stream()
        .anyMatch(cell -> cell.contains(":") && UnusedGeoTimeFieldFinder.lacksZone(cell))) {
      joinToTime(columns.matching(HALF_OF_DAY));
    }
  }

  private boolean holdsClocks(int column) {
    return sample.stream().map(row -> row.cell(column)).anyMatch(CLOCK.asMatchPredicate());
  }

  private List<String> lastOfTime() {
    List<Integer> time = columns.of(TIME);
    return time.isEmpty() ? List.of() : CsvRow.filled(sample, time.get(time.size() - 1));
  }

  private void joinToTime(List<Integer> found) {
    if (found.size() == 1) {
      columns.take(TIME, Stream.concat(columns.of(TIME).stream(), found.stream()).toList());
    }
  }
}
