package dev.tendril.dpl;

import dev.tendril.dpl.analysis.Analyser;
import dev.tendril.dpl.analysis.Context;
import dev.tendril.dpl.analysis.Use;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.syntax.Syntax;
import dev.tendril.model.Catalog;

/**
 * Compiles queries. Each method throws {@link Invalid}, with a line and a column, for a bad one.
 */
public final class Dpl {
  private Dpl() {}

  /** Any query, to be run once by the SQL back end, which ignores EVERY, FOR and CLEAR AFTER. */
  public static Plan oneOff(String query, Context context) {
    return Analyser.analyse(Syntax.parse(query), Use.ONE_OFF, context);
  }

  /** One or two relations of current state, with no grouping, EXISTS, LEFT JOIN or ordering. */
  public static Plan standing(String query, Context context) {
    return Analyser.analyse(Syntax.parse(query), Use.STANDING, context);
  }

  /** One relation, grouped or not, with nothing that depends on the caller or the clock. */
  public static Plan view(String query, Catalog catalog) {
    return Analyser.analyse(Syntax.parse(query), Use.VIEW, Context.of(catalog));
  }
}
