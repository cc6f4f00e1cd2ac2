package dev.tendril.dpl.syntax;

import static dev.tendril.dpl.syntax.QueryParser.place;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.UnitConverter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/** Builds numbers with units, in metres, seconds and metres a second. */
final class QuantityAstBuilder {
  private static final List<String> UNITS =
      List.of(
          "metres", "meters", "km", "feet", "yards", "miles", "seconds", "minutes", "hours", "days",
          "weeks", "months", "years", "km/h", "mph", "knots");

  private static final Map<String, Integer> MONTHS =
      Map.of("month", 1, "months", 1, "year", 12, "years", 12);

  private QuantityAstBuilder() {}

  /** Makes one token of a unit such as {@code km/h}, if it follows a number and has no spaces. */
  static List<Token> joinSpeedUnits(List<Token> given) {
    List<Token> tokens = new ArrayList<>(given);
    for (int i = 1; i + 3 < tokens.size(); i++) {
      List<Token> parts = tokens.subList(i, i + 3);
      if (tokens.get(i - 1).getType() != DplLexer.NUMBER || !parts.get(1).getText().equals("/")) {
        continue;
      }
      String unit = parts.get(0).getText() + "/" + parts.get(2).getText();
      int end = parts.get(2).getStopIndex();
      if (UnitConverter.metresPerSecondIn(unit).isPresent()
          && end + 1 - parts.get(0).getStartIndex() == unit.length()
          && !Set.of(".", "(", "[").contains(tokens.get(i + 3).getText())) {
        CommonToken joined = new CommonToken(parts.get(0));
        joined.setText(unit);
        joined.setStopIndex(end);
        parts.clear();
        parts.add(joined);
      }
    }
    return tokens;
  }

  static SyntaxNode amount(DplParser.AmountContext amount) {
    return amount.quantity() == null ? parameter(amount.start) : quantity(amount.quantity());
  }

  static SyntaxNode parameter(Token token) {
    return new SyntaxNode.Parameter(token.getText().substring(1), place(token));
  }

  static SyntaxNode quantity(DplParser.QuantityContext quantity) {
    TextPosition at = place(quantity.start);
    double number = Double.parseDouble(quantity.NUMBER().getText());
    if (quantity.unit == null) {
      return literal(number, DplType.NUMBER, at);
    }
    String unit = quantity.unit.getText();
    Integer months = MONTHS.get(NameRules.fold(unit));
    if (months != null) {
      return new SyntaxNode.Months(number * months, at);
    }
    return UnitConverter.metresIn(unit)
        .map(size -> literal(number * size, DplType.DISTANCE, at))
        .or(
            () ->
                UnitConverter.secondsIn(unit)
                    .map(size -> literal(number * size, DplType.DURATION, at)))
        .or(
            () ->
                UnitConverter.metresPerSecondIn(unit)
                    .map(
                        size ->
                            new SyntaxNode.Literal(
                                finite(number * size, at), DplType.NUMBER, true, at)))
        .orElseThrow(() -> unknown(quantity.unit));
  }

  private static SyntaxNode literal(double number, DplType type, TextPosition at) {
    return new SyntaxNode.Literal(finite(number, at), type, at);
  }

  private static double finite(double number, TextPosition at) {
    if (Double.isInfinite(number)) {
      throw at.error("This number is too large.");
    }
    return number;
  }

  private static BadInputException unknown(Token unit) {
    String hint = SpellingSuggester.hint(unit.getText(), UNITS);
    if (hint.isEmpty()) {
      hint = " Use one such as m, feet, seconds or days, or write AS before a column's name.";
    }
    return place(unit).error("'" + NameRules.excerpt(unit.getText()) + "' is not a unit." + hint);
  }
}
