package dev.tendril.dpl.syntax;

import static dev.tendril.dpl.syntax.QueryParser.place;
import static dev.tendril.dpl.syntax.SelectAstBuilder.word;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** Builds the expressions of a syntax tree from ANTLR's parse tree. */
final class ExprAstBuilder {
  /** Operators by symbol. + and - map to ADD and SUBTRACT; analysis later adapts them to times. */
  private static final Map<String, DplOp> SYMBOLS =
      Stream.of(DplOp.values()).collect(toMap(DplOp::toString, op -> op, (first, later) -> first));

  private ExprAstBuilder() {}

  /** Builds one expression. {@code depth} is limited so that no later stage overflows the stack. */
  static SyntaxNode of(ParserRuleContext rule, int depth) {
    while (rule.getChildCount() == 1
        && !(rule instanceof DplParser.PrimaryContext)
        && rule.getChild(0) instanceof ParserRuleContext only) {
      rule = only;
    }
    TextPosition at = place(rule.start);
    if (depth > QueryParser.MAX_DEPTH) {
      throw QueryParser.tooDeep(at);
    }
    int below = depth + 1;
    if (rule instanceof DplParser.ExpressionContext or) {
      return new SyntaxNode.Operator(DplOp.OR, all(or.conjunction(), below), at);
    }
    if (rule instanceof DplParser.ConjunctionContext and) {
      return new SyntaxNode.Operator(DplOp.AND, all(and.negation(), below), at);
    }
    if (rule instanceof DplParser.NegationContext negation) {
      return negation.NOT() != null
          ? new SyntaxNode.Operator(DplOp.NOT, List.of(of(negation.negation(), below)), at)
          : test(of(negation.concatenation(), below), negation.test(), below);
    }
    if (rule instanceof DplParser.ConcatenationContext texts) {
      return new SyntaxNode.Operator(DplOp.CONCAT, all(texts.sum(), below), at);
    }
    if (rule instanceof DplParser.SumContext sum) {
      return chain(sum.product(), sum.operators, depth);
    }
    if (rule instanceof DplParser.ProductContext product) {
      return chain(product.signed(), product.operators, depth);
    }
    if (rule instanceof DplParser.SignedContext signed) {
      if (signed.sign == null) {
        return members(signed.primary(), signed.member(), depth);
      }
      SyntaxNode value = of(signed.signed(), below);
      if (signed.sign.getText().equals("+")) {
        return value;
      }
      return value instanceof SyntaxNode.Literal literal && literal.value() instanceof Double number
          ? new SyntaxNode.Literal(0 - number, literal.type(), literal.speed(), at)
          : new SyntaxNode.Operator(DplOp.NEGATE, List.of(value), at);
    }
    return primary(rule, at, below);
  }

  /** The first full stop after a name stays in the name, since that may be a relation's alias. */
  private static SyntaxNode members(
      DplParser.PrimaryContext base, List<DplParser.MemberContext> members, int depth) {
    boolean qualified = base instanceof DplParser.ColumnContext && members.get(0).word() != null;
    int first = qualified ? 1 : 0;
    SyntaxNode value = of(base, depth + members.size() - first);
    if (qualified) {
      value = new SyntaxNode.Name(word(base), word(members.get(0).word()), value.at());
    }
    for (int i = first; i < members.size(); i++) {
      DplParser.MemberContext member = members.get(i);
      boolean dotted = member.word() != null;
      SyntaxNode key =
          dotted
              ? new SyntaxNode.Literal(word(member).text(), DplType.TEXT, place(member.stop))
              : of(member.expression(), depth + members.size() - i);
      value = new SyntaxNode.Member(value, key, dotted, value.at());
    }
    return value;
  }

  private static SyntaxNode primary(ParserRuleContext rule, TextPosition at, int below) {
    if (rule instanceof DplParser.NumberContext number) {
      return QuantityAstBuilder.quantity(number.quantity());
    }
    if (rule instanceof DplParser.TextContext) {
      return new SyntaxNode.Literal(SelectAstBuilder.unquote(rule.getText()), DplType.TEXT, at);
    }
    if (rule instanceof DplParser.TruthContext truth) {
      return truth.NULL() != null
          ? new SyntaxNode.Literal(null, DplType.ANY, at)
          : new SyntaxNode.Literal(truth.TRUE() != null, DplType.BOOLEAN, at);
    }
    if (rule instanceof DplParser.ParameterContext) {
      return QuantityAstBuilder.parameter(rule.start);
    }
    if (rule instanceof DplParser.GroupContext group) {
      return of(group.expression(), below);
    }
    if (rule instanceof DplParser.ChoiceContext choice) {
      List<SyntaxNode> operands = all(choice.expression(), below);
      if (choice.otherwise == null) {
        operands.add(new SyntaxNode.Literal(null, DplType.ANY, at));
      }
      return new SyntaxNode.Operator(
          choice.operand == null ? DplOp.CASE : DplOp.CASE_OF, operands, at);
    }
    if (rule instanceof DplParser.CastContext cast) {
      return new SyntaxNode.Cast(of(cast.expression(), below), word(cast.word()), at);
    }
    if (rule instanceof DplParser.ExistsContext exists) {
      return new SyntaxNode.Exists(SelectAstBuilder.query(exists.query(), below), at);
    }
    if (rule instanceof DplParser.ScalarContext scalar) {
      return new SyntaxNode.Scalar(SelectAstBuilder.query(scalar.subquery(), below), at);
    }
    if (rule instanceof DplParser.CallContext call) {
      return new SyntaxNode.Call(
          word(call.name()),
          all(call.expression(), below),
          call.star != null,
          call.DISTINCT() != null,
          SelectAstBuilder.ordering(call.ordering(), below),
          call.filter() == null ? null : of(call.filter().expression(), below),
          !call.ignoreNulls().isEmpty(),
          call.over() == null ? null : WindowAstBuilder.over(call.over(), below),
          at);
    }
    return new SyntaxNode.Name(null, word(rule), at);
  }

  private static SyntaxNode test(SyntaxNode value, DplParser.TestContext test, int depth) {
    TextPosition at = place(test.start);
    List<SyntaxNode> operands = new ArrayList<>(List.of(value));
    operands.addAll(all(test.concatenation(), depth));
    operands.addAll(all(test.expression(), depth));
    DplOp op;
    if (test.comparison != null) {
      op = SYMBOLS.getOrDefault(test.comparison.getText(), DplOp.UNEQUAL);
    } else if (test.IS() != null) {
      op = DplOp.IS_NULL;
    } else if (test.BETWEEN() != null) {
      op = DplOp.BETWEEN;
    } else {
      op = test.IN() != null ? DplOp.IN : DplOp.LIKE;
    }
    if (test.ILIKE() != null) {
      operands.replaceAll(text -> new SyntaxNode.Operator(DplOp.LOWER, List.of(text), text.at()));
    }
    SyntaxNode tested =
        test.subquery() == null
            ? new SyntaxNode.Operator(op, operands, at)
            : new SyntaxNode.InQuery(value, SelectAstBuilder.query(test.subquery(), depth), at);
    return test.NOT() == null ? tested : new SyntaxNode.Operator(DplOp.NOT, List.of(tested), at);
  }

  private static SyntaxNode chain(
      List<? extends ParserRuleContext> terms, List<Token> operators, int depth) {
    SyntaxNode chain = of(terms.get(0), depth + operators.size());
    for (int i = 0; i < operators.size(); i++) {
      Token operator = operators.get(i);
      SyntaxNode term = of(terms.get(i + 1), depth + operators.size() - i);
      DplOp op = Objects.requireNonNull(SYMBOLS.get(operator.getText()));
      chain = new SyntaxNode.Operator(op, List.of(chain, term), place(operator));
    }
    return chain;
  }

  static List<SyntaxNode> all(List<? extends ParserRuleContext> rules, int depth) {
    return rules.stream().map(rule -> of(rule, depth)).collect(toCollection(ArrayList::new));
  }
}
