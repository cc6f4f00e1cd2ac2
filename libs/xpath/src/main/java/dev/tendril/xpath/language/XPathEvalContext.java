package dev.tendril.xpath.language;

import dev.tendril.xpath.tree.HierarchyLevels;
import dev.tendril.xpath.tree.StalenessCutoffs;
import dev.tendril.xpath.tree.XmlValueFormatter;
import java.util.IdentityHashMap;
import java.util.List;
import org.jaxen.Context;
import org.jaxen.ContextSupport;
import org.jaxen.function.BooleanFunction;
import org.jaxen.function.StringFunction;

/** The state of one run of an XPath query. Jaxen gets no Navigator, as it never reads a node. */
final class XPathEvalContext extends ContextSupport {
  final XPathNode top;
  final HierarchyLevels levels;
  final StalenessCutoffs staleness;
  final XPathBudget budget;

  /** Caches absolute paths' results, so one inside a predicate runs once, not for each node. */
  final IdentityHashMap<XPathLocationPath, List<XPathNode>> walked = new IdentityHashMap<>(4);

  XPathEvalContext(
      XPathNode top, HierarchyLevels levels, StalenessCutoffs staleness, XPathBudget budget) {
    super(null, XPathFunctions.CONTEXT, null, null);
    this.top = top;
    this.levels = levels;
    this.staleness = staleness;
    this.budget = budget;
  }

  static XPathEvalContext of(Context context) {
    return (XPathEvalContext) context.getContextSupport();
  }

  /** Casts a value that is known to be a node-set. Node-sets are always in document order. */
  @SuppressWarnings("unchecked")
  static List<XPathNode> nodes(Object value) {
    return (List<XPathNode>) value;
  }

  /** Converts any value as XPath's string() does. */
  String string(Object value) {
    if (value instanceof List) {
      return nodes(value).isEmpty() ? "" : text(nodes(value).get(0));
    }
    return StringFunction.evaluate(value, null);
  }

  /** Converts any value as XPath's boolean() does. */
  static boolean isTrue(Object value) {
    return BooleanFunction.evaluate(value, null);
  }

  /** The string value of a node. */
  String text(XPathNode node) {
    if (node.hasValue()) {
      String text = XmlValueFormatter.of(node.value());
      budget.spend(1 + text.length() / 16);
      return text;
    }
    StringBuilder text = new StringBuilder();
    append(node, text);
    budget.chargeText(text.length());
    return text.toString();
  }

  private void append(XPathNode node, StringBuilder text) {
    for (int i = 0; i < node.size(); i++) {
      XPathNode child = node.child(i);
      budget.spend(1);
      if (child.hasValue()) {
        budget.checkText(text.append(XmlValueFormatter.of(child.value())).length());
      } else {
        append(child, text);
      }
    }
  }
}
