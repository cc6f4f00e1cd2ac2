package dev.tendril.web;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.tendril.model.CsvTextEscaper;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes CSV, escaping any text that a spreadsheet program would run as a formula. */
public final class SafeCsvWriter {
  /** Text to prefix with an apostrophe. Already prefixed text matches too, so it can be undone. */
  private static final Pattern FORMULA = Pattern.compile("'*[=+\\-@\\t\\r]");

  /** A value that is put in quotes although CSV does not need them. */
  public record QuotedValue(Object value) {}

  private final CsvWriter csv;
  private List<? extends @Nullable Object> current = List.of();

  public SafeCsvWriter(OutputStream out) {
    csv = CsvWriter.builder().quoteStrategy(new CellQuoteStrategy()).build(out);
  }

  /** Writes one row of reading values, instants and nulls. */
  public void row(List<? extends @Nullable Object> values) {
    current = values;
    csv.writeRecord(values.stream().map(SafeCsvWriter::cell).toList());
  }

  /** Flushes and closes the stream. Skip it after a failure, or partial output looks complete. */
  public void finish() throws IOException {
    csv.close();
  }

  /** Marks text that an import would take for a number, a point or JSON. Other values stay. */
  public static Object keepingText(Object value) {
    if (value instanceof String text) {
      String guarded = CsvTextEscaper.escape(text);
      return CsvTextEscaper.needsQuotes(guarded) ? new QuotedValue(guarded) : guarded;
    }
    return value;
  }

  /** Formats a number without an exponent, which some CSV readers cannot parse. */
  public static String plain(Number number) {
    return number instanceof Double real
        ? BigDecimal.valueOf(real).stripTrailingZeros().toPlainString()
        : number.toString();
  }

  private static String cell(@Nullable Object value) {
    if (value == null) {
      return "";
    }
    if (value instanceof QuotedValue quoted) {
      return cell(quoted.value());
    }
    if (value instanceof Number number) {
      String plain = plain(number);
      // Keep the exponent for extreme values: a very long digit string would be imported as text.
      boolean extreme =
          number instanceof Double real && (Math.abs(real) >= 1e18 || plain.length() > 60);
      return extreme ? number.toString() : plain;
    }
    if (value instanceof Boolean || value instanceof Instant) {
      return value.toString();
    }
    String text =
        value instanceof Point point
            ? plain(point.lat()) + ", " + plain(point.lon())
            : value instanceof String own ? own : JsonMappers.TEXT.writeValueAsString(value);
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }

  private final class CellQuoteStrategy implements QuoteStrategy {
    @Override
    public boolean quoteEmpty(int line, int column) {
      return quoteValue(line, column, "");
    }

    @Override
    public boolean quoteValue(int line, int column, String cell) {
      return current.get(column) instanceof QuotedValue;
    }
  }
}
