package dev.tendril.xpath.language;

import java.util.List;
import java.util.regex.Pattern;

/** XPath 1.0 number conversion. Jaxen uses Java's, which would read ids like 12f as numbers. */
final class XPathNumberConverter {
  private static final Pattern NUMBER =
      Pattern.compile("[ \t\r\n]*+-?(?:\\d++(?:\\.\\d*+)?|\\.\\d++)[ \t\r\n]*+");

  private XPathNumberConverter() {}

  static double of(Object value, XPathEvalContext run) {
    if (value instanceof Double number) {
      return number;
    }
    if (value instanceof Boolean truth) {
      return truth ? 1 : 0;
    }
    if (value instanceof List<?> nodes) {
      return nodes.isEmpty() ? Double.NaN : of(nodes.get(0), run);
    }
    if (value instanceof XPathNode node
        && node.hasValue()
        && node.value() instanceof Number number) {
      run.budget.spend(1);
      return number.doubleValue();
    }
    String text = value instanceof XPathNode node ? run.text(node) : (String) value;
    return NUMBER.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
  }

  /** Rounds to the nearest whole number, with halves towards positive infinity. */
  static double round(double number) {
    double floor = Math.floor(number);
    return Math.copySign(number - floor >= 0.5 ? floor + 1 : floor, number);
  }
}
