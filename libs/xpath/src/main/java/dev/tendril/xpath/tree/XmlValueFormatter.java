package dev.tendril.xpath.tree;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import java.math.BigDecimal;

/** Formats item values as the text of a hierarchy's XML document. */
public final class XmlValueFormatter {
  private XmlValueFormatter() {}

  public static String of(Object value) {
    if (value instanceof String text) {
      return text;
    }
    if (value instanceof Double number) {
      // XPath 1.0 cannot read an exponent.
      return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
    if (value instanceof Point point) {
      return of(point.lat()) + ", " + of(point.lon());
    }
    return value instanceof Long || value instanceof Boolean
        ? value.toString()
        : JsonMappers.TEXT.writeValueAsString(value);
  }
}
