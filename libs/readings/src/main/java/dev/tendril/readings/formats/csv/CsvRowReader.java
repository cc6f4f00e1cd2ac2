package dev.tendril.readings.formats.csv;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.FieldModifier;
import dev.tendril.api.ApiException;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import dev.tendril.readings.decoding.UploadBodyReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads CSV rows one at a time, skipping empty ones. */
final class CsvRowReader {
  /** Unlike {@code strip}, this matches the no-break space, common in text from web pages. */
  private static final CharMatcher PADDING = CharMatcher.whitespace();

  private static final String TOO_LONG =
      String.format(
          Locale.ROOT,
          "is longer than %,d characters or %,d cells. Look for a quote that is not closed.",
          ItemLimits.RECORD_CHARACTERS,
          ItemLimits.COLUMNS);

  private final Reader text;
  private final Iterator<CsvRecord> records;
  private Map<Integer, String> quoted = new HashMap<>();
  private long line;

  CsvRowReader(Reader text, char separator) {
    this.text = text;
    CsvRecordHandler handler =
        CsvRecordHandler.builder()
            .maxFieldSize(ItemLimits.RECORD_CHARACTERS)
            .maxRecordSize(ItemLimits.RECORD_CHARACTERS)
            .fieldModifier(new CellTrimmer())
            .build();
    records =
        CsvReader.builder()
            .fieldSeparator(separator)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .skipEmptyLines(false)
            .trimWhitespacesAroundQuotes(true)
            .allowUnclosedQuote(false)
            .maxBufferSize(ItemLimits.RECORD_CHARACTERS)
            .build(handler, text)
            .iterator();
  }

  /** Trims each cell, and records the original text of quoted ones. */
  private final class CellTrimmer implements FieldModifier {
    @Override
    public String modify(long startingLine, int column, boolean inQuotes, String cell) {
      if (inQuotes) {
        quoted.put(column, cell);
      }
      return PADDING.trimFrom(cell);
    }
  }

  private Map<Integer, String> takeQuoted() {
    if (quoted.isEmpty()) {
      return Map.of();
    }
    Map<Integer, String> taken = quoted;
    quoted = new HashMap<>();
    return taken;
  }

  /** Charges a long row to the upload's memory. The parser's own limit on length comes first. */
  private void startRow() {
    if (text instanceof UploadBodyReader body) {
      body.bound(line + 1, 2 * ItemLimits.RECORD_CHARACTERS);
    }
  }

  /** Returns the next row, or null at the end of the input. */
  @Nullable CsvRow next() throws IOException {
    try {
      for (startRow(); records.hasNext(); startRow()) {
        CsvRecord record = records.next();
        line = record.getStartingLineNumber();
        CsvRow row = new CsvRow(line, record.getFields(), takeQuoted());
        if (row.width() > 0) {
          return row;
        }
      }
      return null;
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    } catch (CsvParseException e) {
      Throwable cause = Throwables.getRootCause(e);
      Throwables.throwIfInstanceOf(cause, BadInputException.class);
      Throwables.throwIfInstanceOf(cause, ApiException.class);
      // Row boundaries are unknown after a stray quote, so the rest of the file cannot be read.
      String fault =
          String.valueOf(cause.getMessage()).matches("(?is).*(exceed|maximum).*")
              ? TOO_LONG
              : "has a quote that is not closed, or text after a closing quote. Write a quote"
                  + " inside quotes twice.";
      long at = line + 1;
      throw new BadInputException("The row on line %d %s".formatted(at, fault), at, null);
    }
  }
}
