package dev.tendril.dpl.watching;

import dev.tendril.dpl.Dpl;
import dev.tendril.dpl.analysis.Context;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.plan.Type;
import dev.tendril.model.Catalog;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a watchdog's plan was made from. It is stored with the watchdog's state, which makes
 * sense only under that plan, whatever has been redefined since.
 *
 * @param version that of the service; null for a query
 */
public record Definition(
    String query, @Nullable Integer version, Map<String, Type> parameters, Catalog catalog) {

  public Plan compile(Target target) {
    return Dpl.standing(
        query, new Context(catalog, target.self(), parameters, false, target.reader()));
  }
}
