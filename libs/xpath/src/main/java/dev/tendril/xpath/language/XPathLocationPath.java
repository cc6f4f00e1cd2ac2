package dev.tendril.xpath.language;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jaxen.Context;
import org.jaxen.expr.Expr;
import org.jaxen.expr.LocationPath;
import org.jaxen.expr.Step;
import org.jaxen.saxpath.Axis;
import org.jspecify.annotations.Nullable;

/** Replaces Jaxen's location path, which scans siblings to find an id and to sort nodes. */
final class XPathLocationPath implements LocationPath {
  private final boolean absolute;
  private final List<Step> steps = new ArrayList<>();
  private List<XPathStep> compiledSteps = List.of();

  /** The child's name if the path is just that name, as in most predicates; otherwise null. */
  private @Nullable String bareName;

  XPathLocationPath(boolean absolute) {
    this.absolute = absolute;
  }

  List<XPathStep> compiledSteps() {
    return compiledSteps;
  }

  @Nullable String bareName() {
    return bareName;
  }

  /** Whether this path is exactly {@code @id}. */
  boolean isOwnId() {
    return "id".equals(soleName(Axis.ATTRIBUTE));
  }

  @Override
  public Object evaluate(Context context) {
    XPathEvalContext run = XPathEvalContext.of(context);
    if (!absolute) {
      List<XPathNode> from = XPathEvalContext.nodes(context.getNodeSet());
      return bareName != null && from.size() == 1 && from.get(0).kind() == XPathNode.Kind.SUBJECT
          ? XPathStep.item(from.get(0), bareName)
          : walk(from, run);
    }
    List<XPathNode> selected = run.walked.get(this);
    if (selected == null) {
      selected = walk(List.of(run.top), run);
      run.walked.put(this, selected);
    }
    return selected;
  }

  private List<XPathNode> walk(List<XPathNode> start, XPathEvalContext run) {
    List<XPathNode> nodes = start;
    Iterator<XPathStep> ahead = compiledSteps.iterator();
    while (ahead.hasNext() && !nodes.isEmpty()) {
      XPathStep first = ahead.next();
      // After //, descendants are streamed to the next step rather than collected in memory.
      boolean anyDepth = first.isAnyDepth() && ahead.hasNext();
      XPathStep stride = anyDepth ? ahead.next() : first;
      NodeSetBuilder selected = new NodeSetBuilder(run.budget);
      Predicate<XPathNode> take =
          node -> {
            stride.take(node, run, selected);
            return true;
          };
      for (XPathNode node : nodes) {
        XPathAxisWalker.walk(
            anyDepth ? Axis.DESCENDANT_OR_SELF : Axis.SELF, node, run.staleness, take);
      }
      nodes = selected.toList();
    }
    return nodes;
  }

  private @Nullable String soleName(int axis) {
    XPathStep only = !absolute && compiledSteps.size() == 1 ? compiledSteps.get(0) : null;
    return only != null && only.axis == axis && only.predicates.isEmpty() ? only.name : null;
  }

  @Override
  public Expr simplify() {
    compiledSteps = new ArrayList<>(steps.size());
    for (Step step : steps) {
      step.simplify();
      compiledSteps.add(new XPathStep(step));
    }
    bareName = soleName(Axis.CHILD);
    return this;
  }

  @Override
  public void addStep(Step step) {
    steps.add(step);
  }

  @Override
  public List<Step> getSteps() {
    return steps;
  }

  @Override
  public boolean isAbsolute() {
    return absolute;
  }

  @Override
  public String getText() {
    return steps.stream()
        .map(Step::getText)
        .collect(Collectors.joining("/", absolute ? "/" : "", ""));
  }
}
