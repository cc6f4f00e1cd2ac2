package dev.tendril.readings.formats.csv;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Longs;
import dev.tendril.model.CsvTextEscaper;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.ValueKind;
import dev.tendril.readings.decoding.ItemValueConverter;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.json.JsonMapper;

/** Converts a CSV cell to its declared kind, or else infers a kind without losing information. */
final class CsvCellParser {
  /** Text that must not become a number: 007, a phone number, a long serial, an IP address. */
  private static final Pattern CODE =
      Pattern.compile("0\\d.*|\\+.*|-?\\d{19,}|\\d+(?: \\d+)+|\\d+(?:\\.\\d+){3,}");

  private static final Pattern GUARDED = Pattern.compile("'++[=+\\-@\\t\\r]");

  private static final CharMatcher NEEDS_QUOTES = CharMatcher.anyOf(",\"\r\n");
  private static final Pattern POINT =
      Pattern.compile("-?\\d{1,2}(?:\\.\\d++)?, -?\\d{1,3}(?:\\.\\d++)?");

  private static final StreamReadConstraints LIMITS =
      StreamReadConstraints.builder().maxNestingDepth(ItemLimits.VALUE_DEPTH).build();
  private static final JsonMapper JSON =
      JsonMapper.builder(JsonFactory.builder().streamReadConstraints(LIMITS).build()).build();

  private final CsvNumberParser numbers;

  CsvCellParser(CsvNumberParser numbers) {
    this.numbers = numbers;
  }

  /** Removes the apostrophe that exports add to stop a spreadsheet from running a formula. */
  static String unescaped(String cell) {
    return cell.startsWith("'") && GUARDED.matcher(cell).lookingAt() ? cell.substring(1) : cell;
  }

  /** Converts a cell. One that does not fit its declared kind stays text, and is rejected later. */
  Object value(int column, String cell, @Nullable ValueKind declared) {
    if (declared == null || declared == ValueKind.JSON) {
      return inferred(column, cell);
    }
    Object value =
        switch (declared) {
          case NUMBER -> numbers.read(column, ItemValueConverter.toHalfWidth(cell));
          case POINT, POLYGON -> json(cell);
          default -> null;
        };
    return value == null ? unescaped(cell) : value;
  }

  /** Converts a cell of Tendril's own export, in which quotes and apostrophes mark text. */
  Object exported(int column, String cell, @Nullable String quoted, @Nullable ValueKind declared) {
    if (declared != null && declared != ValueKind.TEXT && declared != ValueKind.JSON) {
      return value(column, cell, declared);
    }
    if (quoted == null) {
      Long whole = declared == null && cell.length() > 18 ? Longs.tryParse(cell) : null;
      return whole != null && whole.toString().equals(cell) ? whole : value(column, cell, declared);
    }
    if (declared != ValueKind.TEXT && NEEDS_QUOTES.matchesAnyOf(quoted)) {
      String plain = unescaped(cell);
      Object value =
          POINT.matcher(plain).matches()
              ? ItemValueConverter.position(plain)
              : inferred(column, cell);
      if (value != null && !(value instanceof String)) {
        return value;
      }
    }
    return CsvTextEscaper.unescape(unescaped(quoted));
  }

  private Object inferred(int column, String cell) {
    if (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) {
      return Boolean.valueOf(cell);
    }
    String narrow = ItemValueConverter.toHalfWidth(cell);
    Number number = numbers.read(column, narrow);
    if (number != null
        && Double.isFinite(number.doubleValue())
        && !CODE.matcher(narrow).matches()) {
      return number;
    }
    Object json = json(cell);
    return json == null ? unescaped(cell) : json;
  }

  private static @Nullable Object json(String cell) {
    return cell.startsWith("{") || cell.startsWith("[") ? parsed(cell) : null;
  }

  /** Parses a cell that holds a JSON object, array or string. Null for any other cell. */
  static @Nullable Object exportedJson(String cell) {
    return cell.startsWith("\"") ? parsed(cell) : json(cell);
  }

  private static @Nullable Object parsed(String cell) {
    try {
      return JSON.readValue(cell, Object.class);
    } catch (JacksonException e) {
      return null;
    }
  }
}
