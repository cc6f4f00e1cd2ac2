package dev.tendril.readings.formats.csv;

import dev.tendril.model.BadInputException;
import dev.tendril.readings.decoding.ItemValueConverter;
import dev.tendril.readings.decoding.UploadOptions;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A CSV file's detected separator and header line. Lines above the header are a title. */
record CsvLayout(char separator, long headerLine) {
  private static final int ROWS = 40;
  private static final Pattern ANY_SEPARATOR = Pattern.compile("[;|\t]");
  private static final Pattern VALUE =
      Pattern.compile("[+-]?\\d++(?:[.,]\\d++)?|\\d{1,4}[-/.]\\d{1,2}[-/.]\\d.*");
  private static final Map<String, Character> SEPARATORS =
      Map.of("comma", ',', "semicolon", ';', "tab", '\t', "pipe", '|');

  /**
   * A possible layout, with its scores.
   *
   * @param named how many special columns, such as time or lat, the header would name
   * @param fitting how many rows below the header would have the same number of cells
   */
  private record Candidate(CsvLayout layout, int named, long fitting) {}

  static CsvLayout of(String start, UploadOptions options) throws IOException {
    String[] names = {"comma", "semicolon", "tab", "pipe"};
    String given = options.choice("separator", names);
    // An export's header may be longer than the start, which would leave nothing to guess from.
    if (given == null && start.startsWith("subject,time,")) {
      return new CsvLayout(',', 1);
    }
    List<String> tried = given == null ? List.of(names) : List.of(given);
    List<Candidate> guesses = new ArrayList<>();
    for (String name : tried) {
      guess(start, SEPARATORS.getOrDefault(name, ','), options, guesses);
    }
    // On a tie, the earlier separator wins, and then the earlier line.
    var byScore = Comparator.comparingInt(Candidate::named).thenComparingLong(Candidate::fitting);
    return guesses.stream()
        .min(byScore.reversed())
        .map(Candidate::layout)
        .orElse(new CsvLayout(SEPARATORS.getOrDefault(tried.get(0), ','), 1));
  }

  private static void guess(
      String start, char separator, UploadOptions options, List<Candidate> guesses)
      throws IOException {
    List<CsvRow> rows = firstRows(start, separator);
    for (int i = 0; i < rows.size(); i++) {
      CsvRow header = rows.get(i);
      int size = header.cells().size();
      long fitting = rows.stream().skip(i + 1L).filter(row -> row.cells().size() == size).count();
      int named = CsvColumnMapping.named(header, options);
      long words = header.cells().stream().filter(CsvLayout::isWord).count();
      if (named > 0 || (words > 1 && 2 * words > size)) {
        guesses.add(new Candidate(new CsvLayout(separator, header.line()), named, fitting));
      }
    }
  }

  /** Whether the row has a number or date. Tries all separators, as none may have been detected. */
  static boolean holdsValues(CsvRow row) {
    return row.cells().stream().flatMap(ANY_SEPARATOR::splitAsStream).anyMatch(CsvLayout::isValue);
  }

  /** Whether a cell is a number or a date, and so cannot be a column name. */
  static boolean isValue(String cell) {
    return VALUE.matcher(cell).matches();
  }

  private static boolean isWord(String cell) {
    return !cell.isEmpty() && ItemValueConverter.number(cell) == null;
  }

  private static List<CsvRow> firstRows(String start, char separator) throws IOException {
    List<CsvRow> first = new ArrayList<>();
    CsvRowReader rows = new CsvRowReader(new StringReader(start), separator);
    try {
      for (CsvRow row = rows.next(); row != null && first.size() < ROWS; row = rows.next()) {
        first.add(row);
      }
    } catch (BadInputException e) {
      // A wrong separator or the sample's end can break quoting. The rows so far are enough.
    }
    return first;
  }
}
