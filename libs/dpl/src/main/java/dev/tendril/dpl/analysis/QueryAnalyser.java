package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SelectPlan;
import dev.tendril.dpl.plan.StandingPlan;
import dev.tendril.dpl.syntax.QueryParser;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SelectAst.Clause;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.dpl.syntax.TextPosition;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns a syntax tree into a plan, and holds what all the SELECTs of one query share. */
public final class QueryAnalyser {
  private static final int MOST_REPEATED = 10_000;

  final QueryKind use;
  final AnalysisContext context;
  final RelationResolver sources;
  final TypeCoercions coercions;
  final SlidingWindowCollector windows;
  final SubqueryAnalyser subqueries;
  private long repeated;
  private int depth;

  private QueryAnalyser(QueryKind use, AnalysisContext context) {
    this.use = use;
    this.context = context;
    sources = new RelationResolver(use, context);
    coercions = new TypeCoercions(context, sources);
    windows = new SlidingWindowCollector(use, sources);
    subqueries = new SubqueryAnalyser(this);
  }

  /** Builds the plan. For a query over READING, {@code *} is left to be expanded at run time. */
  public static QueryPlan analyse(SelectAst select, QueryKind use, AnalysisContext context) {
    select.clauses().forEach(use::require);
    SelectAst expanded = use.overReading() ? select : DplShortFormExpander.expand(select, context);
    QueryPlan plan = new QueryAnalyser(use, context).plan(expanded);
    if (use == QueryKind.STANDING) {
      select.from().get(0).at().locate(() -> StandingPlan.of(plan));
    }
    return plan;
  }

  private QueryPlan plan(SelectAst select) {
    SelectPlan outermost = new SelectAnalyser(this, select).analyse(null).plan();
    var timing =
        new QueryPlan.Timing(
            duration(select, Clause.EVERY),
            duration(select, Clause.FOR),
            duration(select, Clause.CLEAR_AFTER));
    return new QueryPlan(
        sources.relations(),
        outermost.from(),
        outermost.where(),
        windows.all(),
        outermost.grouping(),
        outermost.outputs(),
        outermost.arrangement(),
        timing,
        coercions.parameters());
  }

  private @Nullable Expr duration(SelectAst select, Clause clause) {
    SyntaxNode node = select.amounts().get(clause);
    return node == null ? null : new ExprAnalyser(this, select).duration(node, clause.toString());
  }

  /** Counts each reuse of an alias or a named window, so that they cannot blow up the query. */
  Expr repeat(Expr value, TextPosition at) {
    repeated += value.walk().count();
    if (repeated > MOST_REPEATED) {
      throw at.error("The query's aliases stand for more than 10,000 terms.");
    }
    return value;
  }

  /** Analyses one level of an expression, and counts it. */
  Expr nested(Supplier<Expr> analysis) {
    depth++;
    Expr result = analysis.get();
    depth--;
    return result;
  }

  /**
   * Call it before following a name from WITH or WINDOW, whose levels the parser could not add up.
   */
  void checkDepth(TextPosition at) {
    if (depth > QueryParser.MAX_DEPTH) {
      throw QueryParser.tooDeep(at);
    }
  }
}
