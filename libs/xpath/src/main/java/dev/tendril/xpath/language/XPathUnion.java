package dev.tendril.xpath.language;

import org.jaxen.Context;
import org.jaxen.JaxenException;
import org.jaxen.expr.Expr;
import org.jaxen.expr.UnionExpr;

/** XPath's {@code |} operator, which merges two node-sets in document order. */
record XPathUnion(Expr getLHS, Expr getRHS) implements UnionExpr {
  @Override
  public Object evaluate(Context context) throws JaxenException {
    NodeSetBuilder both = new NodeSetBuilder(XPathEvalContext.of(context).budget);
    XPathEvalContext.nodes(getLHS.evaluate(context)).forEach(both::add);
    XPathEvalContext.nodes(getRHS.evaluate(context)).forEach(both::add);
    return both.toList();
  }

  @Override
  public Expr simplify() {
    return new XPathUnion(getLHS.simplify(), getRHS.simplify());
  }

  @Override
  public String getOperator() {
    return "|";
  }

  @Override
  public String getText() {
    return "(%s | %s)".formatted(getLHS.getText(), getRHS.getText());
  }
}
