package dev.tendril.xpath.language;

import java.util.List;
import java.util.regex.Pattern;

/** XPath's conversion to a number. Jaxen's is Java's, to which the ids 12f and 1e3 are numbers. */
final class Numbers {
  private static final Pattern NUMBER =
      Pattern.compile("[ \t\r\n]*+-?(?:\\d++(?:\\.\\d*+)?|\\.\\d++)[ \t\r\n]*+");

  private Numbers() {}

  static double of(Object value, Evaluation run) {
    if (value instanceof Double number) {
      return number;
    }
    if (value instanceof Boolean truth) {
      return truth ? 1 : 0;
    }
    if (value instanceof List<?> nodes) {
      return nodes.isEmpty() ? Double.NaN : of(nodes.get(0), run);
    }
    if (value instanceof Node node && node.hasValue() && node.value() instanceof Number number) {
      run.budget.spend(1);
      return number.doubleValue();
    }
    String text = value instanceof Node node ? run.text(node) : (String) value;
    return NUMBER.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
  }

  /** To the nearest whole number, and halves upwards. */
  static double round(double number) {
    double floor = Math.floor(number);
    return Math.copySign(number - floor >= 0.5 ? floor + 1 : floor, number);
  }
}
