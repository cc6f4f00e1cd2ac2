package dev.tendril.query.queries;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.analysis.TypeDeniedException;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.sql.SqlStatement;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.readings.LifelogSql;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import java.time.Instant;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A DPL query with its arguments, ready to compile against the current catalog of types.
 *
 * @param planner compiles the query, given the catalog and the type of Self
 */
public record ParameterizedQuery(
    BiFunction<TypeCatalog, @Nullable String, QueryPlan> planner,
    Map<String, Object> params,
    @Nullable SubjectId self) {

  /** The subject that DPL's Self stands for: the caller's own, or any that an admin names. */
  public static @Nullable SubjectId self(ApiCaller caller, @Nullable SubjectId named) {
    if (named != null && !caller.admin() && !named.equals(caller.subject())) {
      throw ApiException.forbidden("Only an admin may pass another subject as 'self'.");
    }
    return named == null ? caller.subject() : named;
  }

  /** Compiles the query, and refuses it if it uses Self but no subject was given. */
  public QueryPlan plan(TypeCatalog catalog) {
    QueryPlan plan = uncheckedPlan(catalog);
    if (plan.usesSelf() && self == null) {
      throw new BadInputException(
          "The query uses Self, but this key has no subject. An admin may pass \"self\": \"Type/id\".");
    }
    return plan;
  }

  QueryPlan uncheckedPlan(TypeCatalog catalog) {
    try {
      return planner.apply(catalog, self == null ? null : self.type());
    } catch (TypeDeniedException denied) {
      throw denied.toApiException();
    }
  }

  SqlStatement statement(QueryPlan plan, LifelogSnapshot snapshot, LifelogSql sql, Instant now) {
    return new SqlStatement(
        new SnapshotSqlLifelog(snapshot, sql, now),
        plan,
        snapshot.catalog(),
        ParameterBinder.bind(plan, params),
        self,
        now);
  }
}
