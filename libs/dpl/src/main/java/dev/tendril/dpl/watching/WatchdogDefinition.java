package dev.tendril.dpl.watching;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.TypeCatalog;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The inputs from which a watchdog (standing query) was compiled. They are stored with its state,
 * which is valid only under that plan, even if the query or types have changed since.
 *
 * @param version the version of the saved query; null for an ad hoc query
 */
public record WatchdogDefinition(
    String query, @Nullable Integer version, Map<String, DplType> parameters, TypeCatalog catalog) {

  public QueryPlan compile(WatchdogTarget target) {
    return DplCompiler.standing(
        query,
        new AnalysisContext(catalog, target.self(), parameters, false, target.reader(), null));
  }
}
