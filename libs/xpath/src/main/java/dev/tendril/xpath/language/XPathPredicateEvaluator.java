package dev.tendril.xpath.language;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.xpath.tree.SubjectLeaf;
import dev.tendril.xpath.tree.XmlValueFormatter;
import java.util.ArrayList;
import java.util.List;
import org.jaxen.Context;
import org.jaxen.ContextSupport;
import org.jaxen.JaxenException;
import org.jaxen.expr.Expr;
import org.jaxen.expr.LiteralExpr;
import org.jaxen.expr.Predicate;
import org.jaxen.expr.PredicateSet;
import org.jaxen.saxpath.Operator;
import org.jspecify.annotations.Nullable;

/** Evaluates predicates. Jaxen's version wrongly lets {@code [1.5]} select the first node. */
final class XPathPredicateEvaluator extends PredicateSet {
  /** A fast path for the common predicate {@code [item='text']}, tested without creating nodes. */
  private record ItemEqualsPredicate(String element, String text) {
    static @Nullable ItemEqualsPredicate of(Expr predicate) {
      if (predicate instanceof XPathComparison comparison
          && comparison.operator() == Operator.EQUALS
          && comparison.getLHS() instanceof XPathLocationPath path
          && comparison.getRHS() instanceof LiteralExpr literal) {
        String element = path.bareName();
        return element == null ? null : new ItemEqualsPredicate(element, literal.getLiteral());
      }
      return null;
    }

    boolean holds(SubjectLeaf subject) {
      int index = subject.indexOf(element);
      return index >= 0 && XmlValueFormatter.of(subject.value(index)).equals(text);
    }
  }

  @Override
  public List<XPathNode> applyPredicate(Predicate predicate, List nodes, ContextSupport support) {
    return filter(predicate.getExpr(), XPathEvalContext.nodes(nodes), (XPathEvalContext) support);
  }

  static List<XPathNode> filter(Expr predicate, List<XPathNode> nodes, XPathEvalContext run) {
    List<XPathNode> kept = new ArrayList<>();
    ItemEqualsPredicate plain = ItemEqualsPredicate.of(predicate);
    Context context = new Context(run);
    for (int i = 0; i < nodes.size(); i++) {
      run.budget.spend(1);
      XPathNode node = nodes.get(i);
      boolean accepted;
      if (plain != null && node.kind() == XPathNode.Kind.SUBJECT) {
        accepted = plain.holds((SubjectLeaf) node.part());
      } else {
        context.setNodeSet(List.of(node));
        context.setSize(nodes.size());
        context.setPosition(i + 1);
        Object value = evaluate(predicate, context);
        accepted =
            value instanceof Double number ? number == i + 1 : XPathEvalContext.isTrue(value);
      }
      if (accepted) {
        kept.add(node);
      }
    }
    return kept;
  }

  static Object evaluate(Expr term, Context context) {
    try {
      return term.evaluate(context);
    } catch (JaxenException e) {
      throw new BadInputException(
          "The XPath cannot be evaluated: " + NameRules.excerpt(String.valueOf(e.getMessage())));
    }
  }
}
