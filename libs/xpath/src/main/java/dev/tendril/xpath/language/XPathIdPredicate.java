package dev.tendril.xpath.language;

import dev.tendril.model.NameRules;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jaxen.expr.Expr;
import org.jaxen.expr.LiteralExpr;
import org.jaxen.expr.LogicalExpr;
import org.jspecify.annotations.Nullable;

/**
 * The sorted ids that a predicate such as {@code [@id='a' or @id='b']} restricts nodes to.
 *
 * @param exact whether the predicate tests only the id, so that it need not be evaluated
 */
record XPathIdPredicate(SortedSet<String> values, boolean exact) {
  /** Returns null if the predicate might accept any id, or depends on a node's position. */
  static @Nullable XPathIdPredicate acceptedBy(Expr predicate) {
    XPathIdPredicate ids = within(predicate);
    return ids == null || (!ids.exact && XPathExprInspector.isPositional(predicate)) ? null : ids;
  }

  private static @Nullable XPathIdPredicate within(Expr term) {
    if (term instanceof XPathComparison comparison && comparison.getOperator().equals("=")) {
      XPathIdPredicate ids = equal(comparison.getLHS(), comparison.getRHS());
      return ids != null ? ids : equal(comparison.getRHS(), comparison.getLHS());
    }
    if (!(term instanceof LogicalExpr logic)) {
      return null;
    }
    XPathIdPredicate left = within(logic.getLHS());
    XPathIdPredicate right = within(logic.getRHS());
    if (logic.getOperator().equals("and")) {
      XPathIdPredicate either = left != null ? left : right;
      return either == null ? null : new XPathIdPredicate(either.values, false);
    }
    if (left == null || right == null) {
      return null;
    }
    right.values.addAll(left.values);
    return new XPathIdPredicate(right.values, left.exact && right.exact);
  }

  private static @Nullable XPathIdPredicate equal(Expr path, Expr value) {
    if (path instanceof XPathLocationPath walk
        && walk.isOwnId()
        && value instanceof LiteralExpr literal) {
      SortedSet<String> ids = new TreeSet<>(NameRules::compare);
      ids.add(literal.getLiteral());
      return new XPathIdPredicate(ids, true);
    }
    return null;
  }
}
