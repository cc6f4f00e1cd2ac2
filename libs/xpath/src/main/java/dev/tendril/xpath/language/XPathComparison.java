package dev.tendril.xpath.language;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.DoubleStream;
import org.jaxen.Context;
import org.jaxen.JaxenException;
import org.jaxen.expr.BinaryExpr;
import org.jaxen.expr.Expr;
import org.jaxen.saxpath.Operator;

/** XPath's six comparison operators. Two node-sets are compared in linear time. */
record XPathComparison(Expr getLHS, Expr getRHS, int operator) implements BinaryExpr {
  @Override
  public Object evaluate(Context context) throws JaxenException {
    XPathEvalContext run = XPathEvalContext.of(context);
    Object left = getLHS.evaluate(context);
    Object right = getRHS.evaluate(context);
    boolean equality = operator == Operator.EQUALS || operator == Operator.NOT_EQUALS;
    if (left instanceof Boolean || right instanceof Boolean) {
      return holds(besideBoolean(left, equality, run), besideBoolean(right, equality, run));
    }
    boolean asText = equality && !(left instanceof Double || right instanceof Double);
    return asText
        ? textsCompare(each(left), each(right), run)
        : numbersCompare(each(left), each(right), run);
  }

  private static double besideBoolean(Object value, boolean equality, XPathEvalContext run) {
    boolean asTruth = equality || value instanceof List;
    return XPathNumberConverter.of(asTruth ? XPathEvalContext.isTrue(value) : value, run);
  }

  private boolean textsCompare(List<?> left, List<?> right, XPathEvalContext run) {
    List<?> few = left.size() < right.size() ? left : right;
    List<?> many = left.size() < right.size() ? right : left;
    if (few.isEmpty()) {
      return false;
    }
    String first = text(few.get(0), run);
    Set<String> others = few.size() == 1 ? Set.of() : new HashSet<>();
    for (int i = 1; i < few.size(); i++) {
      others.add(text(few.get(i), run));
    }
    boolean several = others.size() > (others.contains(first) ? 1 : 0);
    for (int i = 0; i < many.size(); i++) {
      String text = text(many.get(i), run);
      if (operator == Operator.EQUALS
          ? text.equals(first) || (several && others.contains(text))
          : several || !text.equals(first)) {
        return true;
      }
    }
    return false;
  }

  private boolean numbersCompare(List<?> left, List<?> right, XPathEvalContext run) {
    if (left.size() > 1 && right.size() > 1) {
      // Only <, <=, > and >= reach here, so the right side's maximum or minimum decides.
      boolean less = operator == Operator.LESS_THAN || operator == Operator.LESS_THAN_EQUALS;
      DoubleStream all = right.stream().mapToDouble(node -> XPathNumberConverter.of(node, run));
      DoubleStream numbers = all.filter(n -> !Double.isNaN(n));
      double best = (less ? numbers.max() : numbers.min()).orElse(Double.NaN);
      return numbersCompare(left, List.of(best), run);
    }
    for (Object a : left) {
      for (Object b : right) {
        if (holds(XPathNumberConverter.of(a, run), XPathNumberConverter.of(b, run))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean holds(double a, double b) {
    return switch (operator) {
      case Operator.EQUALS -> a == b;
      case Operator.NOT_EQUALS -> a != b;
      case Operator.LESS_THAN -> a < b;
      case Operator.LESS_THAN_EQUALS -> a <= b;
      case Operator.GREATER_THAN -> a > b;
      default -> a >= b;
    };
  }

  private static List<?> each(Object value) {
    return value instanceof String || value instanceof Double ? List.of(value) : (List<?>) value;
  }

  private static String text(Object value, XPathEvalContext run) {
    return value instanceof XPathNode node ? run.text(node) : (String) value;
  }

  @Override
  public Expr simplify() {
    return new XPathComparison(getLHS.simplify(), getRHS.simplify(), operator);
  }

  @Override
  public String getOperator() {
    return switch (operator) {
      case Operator.EQUALS -> "=";
      case Operator.NOT_EQUALS -> "!=";
      case Operator.LESS_THAN -> "<";
      case Operator.LESS_THAN_EQUALS -> "<=";
      case Operator.GREATER_THAN -> ">";
      default -> ">=";
    };
  }

  @Override
  public String getText() {
    return "(%s %s %s)".formatted(getLHS.getText(), getOperator(), getRHS.getText());
  }
}
