package dev.tendril.xpath.language;

import dev.tendril.model.BadInputException;
import dev.tendril.xpath.tree.HierarchyBranch;
import dev.tendril.xpath.tree.HierarchyLevels;
import dev.tendril.xpath.tree.HierarchyPath;
import dev.tendril.xpath.tree.StalenessCutoffs;
import dev.tendril.xpath.tree.SubjectLeaf;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jaxen.Context;
import org.jaxen.JaxenHandler;
import org.jaxen.expr.Expr;
import org.jaxen.saxpath.SAXPathException;
import org.jaxen.saxpath.XPathSyntaxException;
import org.jaxen.saxpath.base.XPathReader;

/** A parsed XPath query on a hierarchy. It is thread-safe. */
public final class CompiledXPath {
  private final Expr root;
  private final HierarchyLevels levels;
  private final List<XPathInputSubtree> scopes;

  private CompiledXPath(Expr root, HierarchyLevels levels, List<XPathInputSubtree> scopes) {
    this.root = root;
    this.levels = levels;
    this.scopes = scopes;
  }

  /** Throws {@link BadInputException}, with a position, if the text is not XPath 1.0. */
  public static CompiledXPath parse(String text, HierarchyLevels levels) {
    XPathPreprocessor preprocessor = new XPathPreprocessor(text);
    XPathExprFactory factory = new XPathExprFactory(preprocessor.predicates());
    JaxenHandler handler = new JaxenHandler();
    handler.setXPathFactory(factory);
    XPathReader reader = new XPathReader();
    reader.setXPathHandler(handler);
    try {
      reader.parse(preprocessor.text());
      Expr root = handler.getXPathExpr(false).getRootExpr().simplify();
      return new CompiledXPath(root, levels, XPathSubtreeAnalyser.of(root, levels, factory));
    } catch (XPathSyntaxException e) {
      throw preprocessor.unexpected(e.getPosition(), String.valueOf(e.getMessage()));
    } catch (SAXPathException e) {
      throw new IllegalStateException(e);
    } catch (StackOverflowError e) {
      throw tooLongAChain();
    }
  }

  /** Compiles the predicates of an {@link XPathInputSubtree} into a test on single subjects. */
  public static Predicate<SubjectLeaf> filter(
      Set<String> predicates,
      HierarchyLevels levels,
      StalenessCutoffs staleness,
      XPathBudget budget) {
    List<CompiledXPath> parsed = predicates.stream().map(text -> parse(text, levels)).toList();
    String element = levels.element(levels.depth());
    return subject -> {
      budget.spend(1);
      // If an item has the subject element's name, the query may select it, so keep the subject.
      if (parsed.isEmpty() || subject.indexOf(element) >= 0) {
        return true;
      }
      XPathEvalContext run =
          new XPathEvalContext(XPathNode.detached(subject), levels, staleness, budget);
      return parsed.stream().allMatch(test -> XPathEvalContext.isTrue(test.run(run)));
    };
  }

  /** The subjects that the query needs. A tree of just these gives the same result as the whole. */
  public List<XPathInputSubtree> scopes() {
    return scopes;
  }

  /** The lowest common ancestor of all the nodes that the query can read. */
  public HierarchyPath ancestor() {
    var places = scopes.stream().map(XPathInputSubtree::place);
    return places.reduce(HierarchyPath::commonAncestor).orElse(HierarchyPath.ROOT);
  }

  /**
   * Returns a {@code Double}, {@code String}, {@code Boolean}, or a list of {@link XPathNode} in
   * document order. Throws {@link XPathLimitException} past a limit of time or size.
   */
  public Object evaluate(HierarchyBranch tree, StalenessCutoffs staleness, XPathBudget budget) {
    return run(new XPathEvalContext(XPathNode.document(tree), levels, staleness, budget));
  }

  private Object run(XPathEvalContext run) {
    Context context = new Context(run);
    context.setNodeSet(List.of(run.top));
    context.setPosition(1);
    try {
      return XPathPredicateEvaluator.evaluate(root, context);
    } catch (StackOverflowError e) {
      throw tooLongAChain();
    }
  }

  private static BadInputException tooLongAChain() {
    return new BadInputException(
        "The XPath chains too many operators. Group them in brackets.", 1L, 1);
  }
}
