package dev.tendril.web;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.tendril.model.Json;
import dev.tendril.model.Point;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes CSV in which no user's text can open as a formula. */
public final class Spreadsheet {
  /**
   * Text that starts with apostrophes before such a sign gets one more, so a reader can undo it.
   */
  private static final Pattern FORMULA = Pattern.compile("'*[=+\\-@\\t\\r]");

  private final CsvWriter csv;

  public Spreadsheet(OutputStream out) {
    csv = CsvWriter.builder().build(out);
  }

  /** Takes item values, times and nulls. */
  public void row(List<? extends @Nullable Object> values) {
    csv.writeRecord(values.stream().map(Spreadsheet::cell).toList());
  }

  /** Writes what is buffered, and closes the stream. Leave it out after a failure. */
  public void finish() throws IOException {
    csv.close();
  }

  /** A number without an exponent, which not every reader takes. */
  public static String plain(Number number) {
    return number instanceof Double real
        ? BigDecimal.valueOf(real).stripTrailingZeros().toPlainString()
        : number.toString();
  }

  private static String cell(@Nullable Object value) {
    if (value == null) {
      return "";
    }
    if (value instanceof Number number) {
      return plain(number);
    }
    if (value instanceof Boolean || value instanceof Instant) {
      return value.toString();
    }
    String text =
        value instanceof Point point
            ? plain(point.lat()) + ", " + plain(point.lon())
            : value instanceof String own ? own : Json.TEXT.writeValueAsString(value);
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }
}
