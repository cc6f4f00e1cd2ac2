package dev.tendril.query.watchdogs;

import dev.tendril.dpl.Dpl;
import dev.tendril.dpl.analysis.Context;
import dev.tendril.dpl.eval.Arguments;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.plan.Type;
import dev.tendril.model.Caller;
import dev.tendril.model.Catalog;
import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import dev.tendril.model.Role;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchRequest;
import dev.tendril.query.queries.Question;
import dev.tendril.query.services.Services;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Decides whether a subscription may be watched, and by which watchdog. */
@Component
final class Admission {
  private final Services services;
  private final Definitions definitions;

  Admission(Services services, Definitions definitions) {
    this.services = services;
    this.definitions = definitions;
  }

  Target admit(WatchRequest request) {
    // Only an admin may name a Self other than her own.
    SubjectId self =
        request.self() == null ? null : Question.self(request.caller(), request.self());
    Catalog catalog = definitions.readCatalog();
    String selfType = self == null ? null : Names.fold(self.type());
    if (request.service() != null && request.query() == null) {
      return service(request, request.service(), selfType, catalog);
    }
    if (request.query() != null && request.service() == null) {
      return query(request, request.query(), selfType, catalog);
    }
    throw new Invalid("Give either 'query' or 'service'.");
  }

  private Target service(
      WatchRequest request, String name, @Nullable String selfType, Catalog catalog) {
    Caller caller = request.caller();
    Target target = new Target(services.get(name, caller).name(), null, Map.of(), null, selfType);
    definitions.meaning(target, catalog, caller).params(request.params());
    return target;
  }

  private Target query(
      WatchRequest request, String query, @Nullable String selfType, Catalog catalog) {
    Caller caller = request.caller();
    Plan plan =
        new Question(
                (types, self) ->
                    Dpl.standing(
                        query,
                        Context.of(types).withSelf(self).given(request.params()).readBy(caller)),
                request.params(),
                request.self())
            .plan(catalog);
    Definitions.requireSelf(plan, selfType);
    Arguments.bind(plan, request.params());
    Map<String, Type> parameters = new HashMap<>();
    plan.parameters().forEach(parameter -> parameters.put(parameter.name(), parameter.type()));
    return new Target(null, query, parameters, grants(caller), plan.usesSelf() ? selfType : null);
  }

  private static @Nullable List<String> grants(Caller caller) {
    if (caller.admin()) {
      return null;
    }
    return caller.role() == Role.PARTNER
        ? caller.types().stream().map(Names::fold).sorted().toList()
        : List.of();
  }
}
