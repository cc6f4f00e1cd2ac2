package dev.tendril.dpl.syntax;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.RuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.misc.IntervalSet;

/** Turns ANTLR's parse errors into plain messages with a line and column. */
final class SyntaxErrorMessages {
  private static final String KEYWORDS =
      "SELECT FROM WHERE GROUP HAVING ORDER LIMIT JOIN EVERY CLEAR AFTER BETWEEN LIKE DISTINCT"
          + " EXCEPT THEN WHEN ELSE AND UNION PARTITION PRECEDING FOLLOWING UNBOUNDED";

  private SyntaxErrorMessages() {}

  static BadInputException describe(RecognitionException fault, TokenStream tokens) {
    Token found = fault.getOffendingToken();
    TextPosition at = QueryParser.place(found);
    String text = NameRules.excerpt(found.getText());
    if (found.getType() == DplLexer.STRAY) {
      return at.error(stray(text));
    }
    if (found.getType() == DplLexer.UNSUPPORTED) {
      String word = text.toUpperCase(Locale.ROOT);
      return at.error("DPL has no " + word + ". If this is a name, put it in double quotes.");
    }
    String previous =
        found.getTokenIndex() == 0 ? "" : tokens.get(found.getTokenIndex() - 1).getText();
    if (found.getType() == DplLexer.SELECT && previous.equals("(")) {
      return at.error("A subquery needs brackets of its own here, as in ABS((SELECT ...)).");
    }
    if (previous.equalsIgnoreCase("RECURSIVE")) {
      return at.error("DPL has no WITH RECURSIVE.");
    }
    Optional<String> advice = otherDialect(previous, found, tokens);
    if (advice.isPresent()) {
      return at.error(advice.get());
    }
    if (found.getType() == DplLexer.EXCEPT) {
      return at.error("EXCEPT can only follow *. To take rows away, use NOT EXISTS.");
    }
    if (found.getType() == DplLexer.UNION && !fault.getExpectedTokens().contains(DplLexer.QUOTED)) {
      return at.error("Before UNION, put a query with ORDER BY or LIMIT in brackets.");
    }
    // A misspelt keyword often parses as an alias, so check the previous word too.
    for (int back = 0; back <= Math.min(1, found.getTokenIndex()); back++) {
      Token word = tokens.get(found.getTokenIndex() - back);
      Optional<String> meant =
          SpellingSuggester.nearest(word.getText(), List.of(KEYWORDS.split(" ", -1)))
              .filter(keyword -> keyword.regionMatches(true, 0, word.getText(), 0, 1));
      boolean isName = word.getType() == DplLexer.IDENTIFIER && word.getText().length() > 2;
      if (isName && meant.isPresent()) {
        return QueryParser.place(word)
            .error("Unexpected '%s'. Did you mean %s?".formatted(word.getText(), meant.get()));
      }
    }
    boolean ended = found.getType() == Token.EOF;
    String seen = ended ? "end of the query" : "'" + text + "'";
    return at.error(
        expected(fault)
            .map(what -> "Expected %s, but found %s%s.".formatted(what, ended ? "the " : "", seen))
            .orElse("Unexpected " + seen + "."));
  }

  /** What to write in place of syntax that users know from other databases. */
  private static Optional<String> otherDialect(String previous, Token found, TokenStream tokens) {
    int index = found.getTokenIndex();
    Token next = tokens.get(Math.min(index + 1, tokens.size() - 1));
    boolean literal = found.getType() == DplLexer.STRING || found.getType() == DplLexer.NUMBER;
    if ((previous.equalsIgnoreCase("WITHIN") && found.getType() == DplLexer.GROUP)
        || (found.getText().equalsIgnoreCase("WITHIN") && next.getType() == DplLexer.GROUP)) {
      return Optional.of("DPL has no WITHIN GROUP. Use MEDIAN(x) or PERCENTILE(x, 0.95).");
    }
    if (literal && previous.equalsIgnoreCase("INTERVAL")) {
      return Optional.of("DPL has no INTERVAL. Write a number and a unit, as in NOW() - 7 days.");
    }
    if (literal && (previous.equalsIgnoreCase("DATE") || previous.equalsIgnoreCase("TIMESTAMP"))) {
      return Optional.of("Write a date or a time as text alone, as in time >= '2026-05-01'.");
    }
    if (found.getType() == DplLexer.FROM
        && index >= 3
        && tokens.get(index - 3).getText().equalsIgnoreCase("EXTRACT")) {
      return Optional.of("DPL has no EXTRACT. Use a function such as HOUR(time) or YEAR(time).");
    }
    return Optional.empty();
  }

  private static String stray(String character) {
    return switch (character) {
      case "'" -> "This text has no closing quote.";
      case "\"" -> "This name has no closing double quote.";
      case "‘", "’", "“", "”" -> "Use straight quotes: ' around text and \" around a name.";
      default -> "Unexpected character '%s'.".formatted(character);
    };
  }

  private static Optional<String> expected(RecognitionException fault) {
    IntervalSet tokens = fault.getExpectedTokens();
    RuleContext rule = fault.getCtx();
    if (rule instanceof DplParser.AmountContext) {
      return Optional.of("a number or a parameter");
    }
    if (rule instanceof DplParser.OverContext) {
      return Optional.of("a duration, or a window in brackets");
    }
    if (rule instanceof DplParser.ArgumentContext) {
      return Optional.of("a name or a quantity");
    }
    if (tokens.contains(DplLexer.STRING)) {
      return Optional.of("a value");
    }
    if (tokens.contains(DplLexer.SELECT) && !tokens.contains(DplLexer.QUOTED)) {
      return Optional.of("SELECT");
    }
    if (tokens.contains(DplLexer.QUOTED)) {
      return Optional.of(rule instanceof DplParser.RelationContext ? "a type" : "a name");
    }
    if (tokens.size() > 3 || tokens.contains(Token.EOF)) {
      return Optional.empty();
    }
    List<String> names = tokens.toList().stream().map(SyntaxErrorMessages::name).toList();
    return Optional.of(String.join(" or ", names));
  }

  private static String name(int token) {
    String keyword = DplLexer.VOCABULARY.getSymbolicName(token);
    return keyword == null ? DplLexer.VOCABULARY.getDisplayName(token) : keyword;
  }
}
