package dev.tendril.xpath.language;

import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jaxen.JaxenException;
import org.jaxen.expr.BinaryExpr;
import org.jaxen.expr.DefaultXPathFactory;
import org.jaxen.expr.Expr;
import org.jaxen.expr.FunctionCallExpr;
import org.jaxen.expr.LocationPath;
import org.jaxen.expr.Predicate;
import org.jaxen.expr.PredicateSet;
import org.jaxen.expr.UnionExpr;

/** Builds parsed expressions, replacing Jaxen classes that are slow or depart from XPath 1.0. */
final class XPathExprFactory extends DefaultXPathFactory {
  private final Iterator<String> predicateTexts;
  private final IdentityHashMap<Predicate, String> texts = new IdentityHashMap<>();

  /** Takes each predicate's source text, in the order of their closing brackets. */
  XPathExprFactory(List<String> predicateTexts) {
    this.predicateTexts = predicateTexts.iterator();
  }

  /** The predicate's source text. {@link Predicate#getText} may not parse back correctly. */
  String textOf(Predicate predicate) {
    return Objects.requireNonNull(texts.get(predicate));
  }

  @Override
  public Predicate createPredicate(Expr term) throws JaxenException {
    Predicate predicate = super.createPredicate(term);
    texts.put(predicate, predicateTexts.next());
    return predicate;
  }

  @Override
  public PredicateSet createPredicateSet() {
    return new XPathPredicateEvaluator();
  }

  @Override
  public LocationPath createAbsoluteLocationPath() {
    return new XPathLocationPath(true);
  }

  @Override
  public LocationPath createRelativeLocationPath() {
    return new XPathLocationPath(false);
  }

  @Override
  public UnionExpr createUnionExpr(Expr left, Expr right) {
    return new XPathUnion(left, right);
  }

  @Override
  public BinaryExpr createEqualityExpr(Expr left, Expr right, int operator) {
    return new XPathComparison(left, right, operator);
  }

  @Override
  public BinaryExpr createRelationalExpr(Expr left, Expr right, int operator) {
    return new XPathComparison(left, right, operator);
  }

  @Override
  public BinaryExpr createAdditiveExpr(Expr left, Expr right, int operator) throws JaxenException {
    return super.createAdditiveExpr(number(left), number(right), operator);
  }

  @Override
  public BinaryExpr createMultiplicativeExpr(Expr left, Expr right, int operator)
      throws JaxenException {
    return super.createMultiplicativeExpr(number(left), number(right), operator);
  }

  @Override
  public Expr createUnaryExpr(Expr term, int operator) throws JaxenException {
    return super.createUnaryExpr(number(term), operator);
  }

  /**
   * Wraps an operand in number(), so that {@link XPathNumberConverter} converts it instead of
   * Jaxen.
   */
  private Expr number(Expr term) throws JaxenException {
    FunctionCallExpr call = createFunctionCallExpr("", "number");
    call.addParameter(term);
    return call;
  }
}
