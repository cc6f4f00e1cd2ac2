package dev.tendril.dpl.watching;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.analysis.TypeDeniedException;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.WatchRequest;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Validates a subscription request, and determines which watchdog (running query) serves it. */
public final class SubscriptionValidator {
  /** Limits an owner's distinct queries: each may need its own copy of subjects. */
  private static final int MOST_QUERIES = 25;

  private SubscriptionValidator() {}

  /** Throws if an owner who already has this many other queries may not add one. */
  public static void checkQueryLimit(long others) {
    if (others >= MOST_QUERIES) {
      throw ApiException.conflict(
          "You are subscribed to %d different queries, which is the most. End one, or use one query with parameters."
              .formatted(MOST_QUERIES));
    }
  }

  /**
   * Returns what to watch, or throws {@link ApiException} or {@link BadInputException} to refuse
   * the request.
   *
   * @param services finds the current version of a service
   */
  public static WatchdogTarget admit(
      WatchRequest request,
      TypeCatalog catalog,
      Function<String, Optional<DplServiceDefinition>> services) {
    ApiCaller caller = request.caller();
    SubjectId self = request.self();
    if (self != null && !caller.admin() && !self.equals(caller.subject())) {
      throw ApiException.forbidden("Only an admin may pass another subject as 'self'.");
    }
    String selfType = self == null ? null : NameRules.fold(self.type());
    if (request.service() != null && request.query() == null) {
      String name = DplServiceDefinition.granted(request.service(), caller, services).name();
      WatchdogTarget target = WatchdogTarget.ofService(name, self);
      CompiledWatchdogQuery.of(target, catalog, services, caller).params(request.params());
      return target;
    }
    if (request.query() != null && request.service() == null) {
      return query(request, request.query(), selfType, catalog);
    }
    throw new BadInputException("Give either 'query' or 'service'.");
  }

  /** Whether the API key's own grants let it see, read and acknowledge the subscription. */
  public static boolean covers(
      ApiCaller key,
      WatchRequest request,
      TypeCatalog catalog,
      Function<String, Optional<DplServiceDefinition>> services) {
    return request.coveredBy(
        key,
        () ->
            typesRead(request, catalog, services).stream()
                .map(SubjectType::name)
                .filter(type -> request.reader().mayRead(type, catalog))
                .allMatch(type -> key.mayRead(type, catalog)));
  }

  /** The types that the query reads, other than Self, with their subtypes. */
  private static Collection<SubjectType> typesRead(
      WatchRequest request,
      TypeCatalog catalog,
      Function<String, Optional<DplServiceDefinition>> services) {
    try {
      WatchdogTarget target = admit(request, catalog, services);
      QueryPlan plan = CompiledWatchdogQuery.of(target, catalog, services, request.caller()).plan();
      return plan.relations().stream()
          .filter(relation -> !relation.self())
          .flatMap(relation -> catalog.family(Objects.requireNonNull(relation.type())).stream())
          .toList();
    } catch (BadInputException | ApiException suspended) {
      // The query no longer compiles, but earlier notifications may hold rows of any type.
      return catalog.types();
    }
  }

  private static WatchdogTarget query(
      WatchRequest request, String query, @Nullable String selfType, TypeCatalog catalog) {
    SubjectId self = request.self();
    var context = AnalysisContext.of(catalog).withSelf(self == null ? null : self.type());
    QueryPlan plan;
    try {
      plan = DplCompiler.standing(query, context.given(request.params()).readBy(request.caller()));
    } catch (TypeDeniedException denied) {
      throw denied.toApiException();
    }
    CompiledWatchdogQuery.requireSelf(plan, selfType);
    ParameterBinder.bind(plan, request.params());
    Map<String, DplType> parameters = new HashMap<>();
    plan.parameters().forEach(parameter -> parameters.put(parameter.name(), parameter.type()));
    String selfIfUsed = plan.usesSelf() ? selfType : null;
    var target = new WatchdogTarget(null, query, parameters, grants(request.caller()), selfIfUsed);
    // Compiles again as the watchdog will, with one fixed type for each parameter.
    new WatchdogDefinition(query, null, parameters, catalog).compile(target);
    return target;
  }

  private static @Nullable List<String> grants(ApiCaller caller) {
    if (caller.admin()) {
      return null;
    }
    boolean partner = caller.role() == KeyRole.PARTNER;
    return partner ? caller.types().stream().map(NameRules::fold).sorted().toList() : List.of();
  }
}
