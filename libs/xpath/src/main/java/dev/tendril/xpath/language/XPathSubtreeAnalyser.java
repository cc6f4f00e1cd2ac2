package dev.tendril.xpath.language;

import dev.tendril.xpath.tree.HierarchyLevels;
import dev.tendril.xpath.tree.HierarchyPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jaxen.expr.Expr;
import org.jaxen.expr.FilterExpr;
import org.jaxen.expr.FunctionCallExpr;
import org.jaxen.expr.PathExpr;
import org.jaxen.expr.Predicate;
import org.jaxen.saxpath.Axis;
import org.jspecify.annotations.Nullable;

/**
 * Finds, from an XPath query alone, the subtrees whose subjects can affect its result.
 *
 * <p>Leading steps such as {@code /city[@id='a' or @id='b']} restrict a path to a few subtrees.
 * These are widened to the least depth that later steps and predicates can climb to, or to the root
 * if that is unknown.
 */
final class XPathSubtreeAnalyser {
  private static final int MOST_SCOPES = 1_000;

  /** The longest filter or id to send to other servers, since every request to them repeats it. */
  private static final int LONGEST_TEXT = 1_000;

  /** One absolute path in the query, with the subtrees and filter that restrict it. */
  private static final class RootPath {
    List<HierarchyPath> places = List.of(HierarchyPath.ROOT);
    Set<String> filter = Set.of();

    /** The least depth that later steps can climb to; the whole subtree there may be read. */
    int climbsTo = Integer.MAX_VALUE;
  }

  /** For each absolute path that leads to a node-set, the least depth that the nodes can have. */
  private record MinDepths(Map<RootPath, Integer> depths) {}

  private final HierarchyLevels levels;
  private final XPathExprFactory factory;
  private final List<RootPath> anchors = new ArrayList<>();

  private XPathSubtreeAnalyser(HierarchyLevels levels, XPathExprFactory factory) {
    this.levels = levels;
    this.factory = factory;
  }

  static List<XPathInputSubtree> of(Expr query, HierarchyLevels levels, XPathExprFactory factory) {
    XPathSubtreeAnalyser analyser = new XPathSubtreeAnalyser(levels, factory);
    analyser.trace(query, null);
    return analyser.scopes();
  }

  private List<XPathInputSubtree> scopes() {
    Set<XPathInputSubtree> all = new LinkedHashSet<>();
    for (RootPath anchor : anchors) {
      // A path that climbs above its subject may reach subjects that the filter would exclude.
      Set<String> filter = anchor.climbsTo < levels.depth() ? Set.of() : anchor.filter;
      anchor.places.forEach(
          place -> all.add(new XPathInputSubtree(place.upTo(anchor.climbsTo), filter)));
    }
    if (all.size() > MOST_SCOPES) {
      HierarchyPath above =
          all.stream()
              .map(XPathInputSubtree::place)
              .reduce(HierarchyPath::commonAncestor)
              .orElseThrow();
      return List.of(new XPathInputSubtree(above, Set.of()));
    }
    List<XPathInputSubtree> widest = new ArrayList<>();
    for (XPathInputSubtree scope : all) {
      if (widest.stream().noneMatch(other -> other.covers(scope))) {
        widest.removeIf(scope::covers);
        widest.add(scope);
      }
    }
    return widest;
  }

  /** Finds the least depths of an expression's nodes. The context is null outside predicates. */
  private MinDepths trace(Expr term, @Nullable MinDepths context) {
    if (term instanceof XPathLocationPath walk) {
      return walk.isAbsolute() || context == null
          ? fromRoot(walk.compiledSteps())
          : follow(walk.compiledSteps(), context);
    }
    if (context == null
        && term instanceof FunctionCallExpr call
        && XPathFunctions.readsContext(call)) {
      anchors.add(new RootPath());
    }
    Map<RootPath, Integer> depths = new HashMap<>();
    for (Expr operand : XPathExprInspector.operands(term)) {
      trace(operand, context).depths.forEach((path, depth) -> depths.merge(path, depth, Math::min));
    }
    MinDepths operands = new MinDepths(depths);
    if (term instanceof PathExpr path) {
      return trace(path.getLocationPath(), operands);
    }
    if (term instanceof FilterExpr filtered) {
      XPathExprInspector.predicates(filtered).forEach(each -> trace(each.getExpr(), operands));
      return operands;
    }
    return term instanceof XPathUnion ? operands : new MinDepths(Map.of());
  }

  private MinDepths fromRoot(List<XPathStep> steps) {
    RootPath anchor = new RootPath();
    anchors.add(anchor);
    pin(anchor, steps);
    MinDepths at = new MinDepths(Map.of(anchor, 0));
    boolean onlyByIds = anchor.places.get(0).depth() < levels.depth();
    for (XPathStep step : steps) {
      at = move(step, at);
      boolean downwards =
          step.axis == Axis.CHILD || step.axis == Axis.DESCENDANT || step.isAnyDepth();
      boolean atSubjects = onlyByIds && downwards && isSubject(step);
      Set<String> filter = new LinkedHashSet<>();
      boolean leading = atSubjects;
      for (Predicate predicate : step.predicates) {
        int before = anchors.size();
        trace(predicate.getExpr(), at);
        // Another instance can apply a predicate only if it uses no positions or absolute paths.
        leading &=
            anchors.size() == before && !XPathExprInspector.isPositional(predicate.getExpr());
        if (leading) {
          filter.add(factory.textOf(predicate));
        }
      }
      if (atSubjects && String.join("", filter).length() <= LONGEST_TEXT) {
        anchor.filter = filter;
      }
      onlyByIds &= downwards && !atSubjects && (step.predicates.isEmpty() || isJustIds(step));
    }
    return at;
  }

  private void pin(RootPath anchor, List<XPathStep> steps) {
    for (XPathStep step : steps.subList(0, Math.min(steps.size(), levels.depth()))) {
      XPathIdPredicate ids = step.ids;
      if (ids == null || anchor.places.size() * ids.values().size() > MOST_SCOPES) {
        return;
      }
      List<HierarchyPath> deeper = new ArrayList<>();
      anchor.places.forEach(place -> ids.values().forEach(id -> deeper.add(place.child(id))));
      if (deeper.stream().anyMatch(place -> String.join("", place.ids()).length() > LONGEST_TEXT)) {
        return;
      }
      anchor.places = deeper;
      if (!isJustIds(step)) {
        // The step's other conditions may read anything below it, so do not narrow any further.
        return;
      }
    }
  }

  private MinDepths follow(List<XPathStep> steps, MinDepths start) {
    MinDepths at = start;
    for (XPathStep step : steps) {
      at = move(step, at);
      for (Predicate predicate : step.predicates) {
        trace(predicate.getExpr(), at);
      }
    }
    return at;
  }

  private MinDepths move(XPathStep step, MinDepths from) {
    Map<RootPath, Integer> depths = new HashMap<>();
    from.depths.forEach(
        (anchor, depth) -> {
          int above = Math.max(depth - 1, 0);
          int climbsTo =
              switch (step.axis) {
                case Axis.PARENT, Axis.FOLLOWING_SIBLING, Axis.PRECEDING_SIBLING -> above;
                case Axis.ANCESTOR, Axis.ANCESTOR_OR_SELF, Axis.FOLLOWING, Axis.PRECEDING -> 0;
                default -> Integer.MAX_VALUE;
              };
          int arrives =
              switch (step.axis) {
                case Axis.CHILD, Axis.DESCENDANT, Axis.ATTRIBUTE -> depth + 1;
                case Axis.FOLLOWING_SIBLING, Axis.PRECEDING_SIBLING -> depth;
                default -> Math.min(depth, climbsTo);
              };
          anchor.climbsTo = Math.min(anchor.climbsTo, climbsTo);
          depths.put(anchor, isSubject(step) ? Math.max(arrives, levels.depth()) : arrives);
        });
    return new MinDepths(depths);
  }

  /** Whether the step selects only subjects, or items named like the subjects' element. */
  private boolean isSubject(XPathStep step) {
    return step.axis != Axis.ATTRIBUTE && levels.element(levels.depth()).equals(step.name);
  }

  private static boolean isJustIds(XPathStep step) {
    return step.ids != null && step.ids.exact() && step.predicates.size() == 1;
  }
}
