package dev.tendril.xpath.language;

import dev.tendril.xpath.tree.HierarchyBranch;
import dev.tendril.xpath.tree.HierarchyLevels;
import dev.tendril.xpath.tree.SubjectLeaf;
import java.util.ArrayList;
import java.util.List;
import org.jaxen.expr.AllNodeStep;
import org.jaxen.expr.Expr;
import org.jaxen.expr.NameStep;
import org.jaxen.expr.NumberExpr;
import org.jaxen.expr.Predicate;
import org.jaxen.expr.Step;
import org.jaxen.expr.TextNodeStep;
import org.jaxen.saxpath.Axis;
import org.jspecify.annotations.Nullable;

/** One step of an XPath location path, with shortcuts precomputed from its first predicate. */
final class XPathStep {
  private final Step step;
  final int axis;

  /** The name in the step's node test; null for a wildcard or a test of node type. */
  final @Nullable String name;

  final List<Predicate> predicates;

  /** On the child axis, the only ids that the first predicate can accept; otherwise null. */
  final @Nullable XPathIdPredicate ids;

  /** If the first predicate is a position such as [3], the axis scan stops at that many nodes. */
  private final int maxCandidates;

  XPathStep(Step step) {
    this.step = step;
    axis = step.getAxis();
    String tested = step instanceof NameStep named ? named.getLocalName() : "*";
    name = tested.equals("*") ? null : tested;
    predicates = XPathExprInspector.predicates(step);
    Expr first = predicates.isEmpty() ? null : predicates.get(0).getExpr();
    ids = first != null && axis == Axis.CHILD ? XPathIdPredicate.acceptedBy(first) : null;
    maxCandidates =
        first instanceof NumberExpr number ? number.getNumber().intValue() : Integer.MAX_VALUE;
  }

  /** Whether this step is {@code descendant-or-self::node()}, which {@code //} abbreviates. */
  boolean isAnyDepth() {
    return axis == Axis.DESCENDANT_OR_SELF && step instanceof AllNodeStep && predicates.isEmpty();
  }

  /** Adds the nodes that this step selects from one context node. */
  void take(XPathNode from, XPathEvalContext run, NodeSetBuilder selected) {
    List<XPathNode> nodes = candidates(from, run);
    int first = ids != null && ids.exact() ? 1 : 0;
    for (int i = first; i < predicates.size() && !nodes.isEmpty(); i++) {
      nodes = XPathPredicateEvaluator.filter(predicates.get(i).getExpr(), nodes, run);
    }
    for (int i = 0; i < nodes.size(); i++) {
      selected.add(nodes.get(i));
    }
  }

  /** Looks up a subject's child element by name, without creating nodes for its other items. */
  static List<XPathNode> item(XPathNode subject, String name) {
    int index = ((SubjectLeaf) subject.part()).indexOf(name);
    return index < 0 ? List.of() : List.of(subject.child(index));
  }

  private List<XPathNode> candidates(XPathNode from, XPathEvalContext run) {
    run.budget.spend(1);
    if (ids != null) {
      return from.hasValue() ? List.of() : lookUp(ids, from, run);
    }
    if (axis == Axis.CHILD && name != null && from.kind() == XPathNode.Kind.SUBJECT) {
      return item(from, name);
    }
    List<XPathNode> nodes = new ArrayList<>();
    XPathAxisWalker.walk(
        axis,
        from,
        run.staleness,
        node -> {
          run.budget.spend(1);
          if (matches(node, run.levels)) {
            nodes.add(node);
            run.budget.checkNodes(nodes.size());
          }
          return nodes.size() < maxCandidates;
        });
    return nodes;
  }

  private List<XPathNode> lookUp(XPathIdPredicate wanted, XPathNode from, XPathEvalContext run) {
    List<XPathNode> nodes = new ArrayList<>();
    if (from.part() instanceof HierarchyBranch branch) {
      run.budget.spend(wanted.values().size());
      for (String id : wanted.values()) {
        for (int i = branch.seek(id); branch.has(i, id); i++) {
          XPathNode child = from.child(i);
          if (matches(child, run.levels)) {
            nodes.add(child);
          }
        }
      }
    }
    return nodes;
  }

  private boolean matches(XPathNode node, HierarchyLevels levels) {
    if (step instanceof NameStep) {
      return (axis == Axis.ATTRIBUTE || node.isElement())
          && (name == null || name.equals(node.name(levels)));
    }
    return step instanceof AllNodeStep
        || (step instanceof TextNodeStep && node.kind() == XPathNode.Kind.TEXT);
  }
}
