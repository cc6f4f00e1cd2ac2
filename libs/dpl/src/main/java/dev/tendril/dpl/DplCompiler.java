package dev.tendril.dpl;

import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.analysis.QueryAnalyser;
import dev.tendril.dpl.analysis.QueryKind;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.syntax.QueryParser;
import dev.tendril.model.TypeCatalog;

/** Compiles DPL text to a plan. A bad query throws {@link BadInputException} with its position. */
public final class DplCompiler {
  private DplCompiler() {}

  /** Compiles a query to run once as SQL, where EVERY, FOR and CLEAR AFTER are ignored. */
  public static QueryPlan oneOff(String query, AnalysisContext context) {
    return QueryAnalyser.analyse(QueryParser.parse(query), QueryKind.ONE_OFF, context);
  }

  /** Compiles a continuous query: up to three relations, and no LEFT JOIN or sort. */
  public static QueryPlan standing(String query, AnalysisContext context) {
    return QueryAnalyser.analyse(QueryParser.parse(query), QueryKind.STANDING, context);
  }

  /** Compiles a query of one relation whose WHERE tests each row alone. */
  public static QueryPlan rowFilter(String query, TypeCatalog catalog) {
    return QueryAnalyser.analyse(
        QueryParser.parse(query), QueryKind.ROW_FILTER, AnalysisContext.of(catalog));
  }

  /** Compiles a view: one relation, and nothing that depends on the caller or the clock. */
  public static QueryPlan view(String query, TypeCatalog catalog) {
    return QueryAnalyser.analyse(
        QueryParser.parse(query), QueryKind.VIEW, AnalysisContext.of(catalog));
  }
}
