package dev.tendril.history.readings;

import static dev.tendril.history.segments.ValuePart.BOOLEAN;
import static dev.tendril.history.segments.ValuePart.EXACT;
import static dev.tendril.history.segments.ValuePart.FRACTION;
import static dev.tendril.history.segments.ValuePart.JSON;
import static dev.tendril.history.segments.ValuePart.LAT;
import static dev.tendril.history.segments.ValuePart.LON;
import static dev.tendril.history.segments.ValuePart.NUMBER;
import static dev.tendril.history.segments.ValuePart.TEXT;

import com.google.common.math.LongMath;
import dev.tendril.history.segments.ItemLayout;
import dev.tendril.history.segments.ValuePart;
import dev.tendril.model.ValueKind;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Computes one item's columns of a {@link SqlRelation} from the columns that store it. */
final class ItemColumnsSql {
  private final List<ItemLayout> spellings;

  /** A row has a value for at most one of the spellings. */
  ItemColumnsSql(List<ItemLayout> spellings) {
    this.spellings = spellings;
  }

  /** Describes an item, given all the ways in which it is stored. */
  static SqlRelation.Item describe(List<ItemLayout> layouts) {
    Set<ValueKind> kinds = EnumSet.noneOf(ValueKind.class);
    layouts.forEach(layout -> layout.parts().forEach(part -> kinds.add(kind(part, layout))));
    return new SqlRelation.Item(kinds, ItemLayout.commonScale(layouts));
  }

  private static ValueKind kind(ValuePart part, ItemLayout layout) {
    return switch (part) {
      case NUMBER, FRACTION -> ValueKind.NUMBER;
      case TEXT -> ValueKind.TEXT;
      case BOOLEAN -> ValueKind.BOOLEAN;
      case LAT, LON -> ValueKind.POINT;
      case JSON -> ValueKind.JSON;
      case EXACT -> layout.parts().contains(NUMBER) ? ValueKind.NUMBER : ValueKind.POINT;
    };
  }

  /** The entries of a SELECT list for those of its columns that are wanted, each after a comma. */
  String select(int index, int scale, Set<String> wanted) {
    Map<String, String> columns = new LinkedHashMap<>();
    columns.put("n" + index, value(NUMBER, "DOUBLE"));
    columns.put("t" + index, value(TEXT, "VARCHAR"));
    columns.put("b" + index, value(BOOLEAN, "BOOLEAN"));
    columns.put("lat" + index, value(LAT, "DOUBLE"));
    columns.put("lon" + index, value(LON, "DOUBLE"));
    columns.put("j" + index, json());
    if (scale != ItemLayout.UNSCALED) {
      columns.put("k" + index, integer(NUMBER, scale));
      columns.put("k" + index + "_lat", integer(LAT, scale));
      columns.put("k" + index + "_lon", integer(LON, scale));
    }
    columns.keySet().retainAll(wanted);
    StringBuilder sql = new StringBuilder();
    columns.forEach((name, value) -> sql.append(", " + value + " AS " + name));
    return sql.toString();
  }

  private String value(ValuePart part, String type) {
    return firstOf(having(part).map(item -> decoded(item, part)), type);
  }

  private String integer(ValuePart part, int scale) {
    return firstOf(having(part).map(item -> rescaled(item, part, scale)), "BIGINT");
  }

  private String json() {
    Stream<String> texts =
        Stream.of(EXACT, JSON, NUMBER, TEXT, BOOLEAN, LAT)
            .flatMap(part -> having(part).map(item -> json(item, part)));
    return firstOf(texts, "VARCHAR");
  }

  private static String json(ItemLayout item, ValuePart part) {
    String value = decoded(item, part);
    return switch (part) {
      case EXACT, JSON -> value;
      case TEXT -> "to_json(" + value + ")::VARCHAR";
      case BOOLEAN, FRACTION -> value + "::VARCHAR";
      case LAT, LON ->
          "'{\"lat\":' || %s || ',\"lon\":' || %s || '}'".formatted(value, decoded(item, LON));
      case NUMBER -> {
        String fraction = item.parts().contains(FRACTION) ? item.column(FRACTION) : "false";
        // With "x <> trunc(x)" here, DuckDB's time to plan is quadratic in the number of items.
        yield "CASE WHEN %1$s OR %2$s %% 1 <> 0 THEN %2$s::VARCHAR ELSE TRY_CAST(%2$s AS BIGINT)::VARCHAR END"
            .formatted(fraction, value);
      }
    };
  }

  private static String decoded(ItemLayout item, ValuePart part) {
    String column = item.column(part);
    if (!part.isNumeric() || !item.isScaled()) {
      return column;
    }
    return item.scale() == 0 ? column + "::DOUBLE" : "(" + column + " / 1e" + item.scale() + ")";
  }

  private static String rescaled(ItemLayout item, ValuePart part, int scale) {
    String column = item.column(part);
    return scale == item.scale() ? column : column + " * " + LongMath.pow(10, scale - item.scale());
  }

  private Stream<ItemLayout> having(ValuePart part) {
    return spellings.stream().filter(item -> item.parts().contains(part));
  }

  private static String firstOf(Stream<String> values, String type) {
    List<String> all = values.toList();
    return switch (all.size()) {
      case 0 -> "NULL::" + type;
      case 1 -> all.get(0);
      default -> "coalesce(" + String.join(", ", all) + ")";
    };
  }
}
