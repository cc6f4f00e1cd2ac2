package dev.tendril.dpl.syntax;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import java.util.Objects;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Parses DPL text into a syntax tree, refusing queries that are too long or too deeply nested. */
public final class QueryParser {
  static final int LONGEST = 100_000;
  static final int MOST_TOKENS = 10_000;
  public static final int MAX_DEPTH = 64;

  private QueryParser() {}

  public static SelectAst parse(String text) {
    TextPosition start = new TextPosition(1, 1);
    if (text.length() > LONGEST) {
      throw start.error(
          "The query is longer than 100,000 characters. Pass large values as parameters.");
    }
    start.locate(() -> NameRules.text("The query", text));
    DplLexer lexer = new DplLexer(CharStreams.fromString(text));
    lexer.removeErrorListeners();
    CommonTokenStream lexed = new CommonTokenStream(lexer);
    lexed.fill();
    if (lexed.size() > MOST_TOKENS) {
      throw place(lexed.get(MOST_TOKENS))
          .error("The query has more than 10,000 words and symbols.");
    }
    CommonTokenStream tokens =
        new CommonTokenStream(
            new ListTokenSource(QuantityAstBuilder.joinSpeedUnits(lexed.getTokens())));
    tokens.fill();
    DplParser parser = new DepthLimitedParser(tokens);
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
    try {
      return SelectAstBuilder.statement(parser.statement());
    } catch (ParseCancellationException e) {
      throw SyntaxErrorMessages.describe(
          (RecognitionException) Objects.requireNonNull(e.getCause()), tokens);
    }
  }

  static TextPosition place(Token token) {
    return new TextPosition(token.getLine(), token.getCharPositionInLine() + 1);
  }

  public static BadInputException tooDeep(TextPosition at) {
    return at.error("The query nests more than %d levels deep.".formatted(MAX_DEPTH));
  }

  /** Refuses deep nesting before it can exhaust the stack. */
  private static final class DepthLimitedParser extends DplParser {
    /** The most grammar rules that one level of brackets passes through. */
    private static final int RULES_A_LEVEL = 10;

    DepthLimitedParser(CommonTokenStream tokens) {
      super(tokens);
    }

    @Override
    public void enterRule(ParserRuleContext context, int state, int rule) {
      super.enterRule(context, state, rule);
      if (context.depth() > (MAX_DEPTH + 1) * RULES_A_LEVEL) {
        throw tooDeep(place(context.getStart()));
      }
    }
  }
}
