package dev.tendril.query.watchdogs;

import dev.tendril.dpl.eval.Arguments;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.model.Caller;
import dev.tendril.model.Catalog;
import dev.tendril.model.Invalid;
import dev.tendril.platform.Leased;
import dev.tendril.platform.changes.ChangeLog;
import dev.tendril.query.services.Service;
import dev.tendril.query.services.Services;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** What targets mean at present. */
@Component
final class Definitions {
  /** A target's meaning under one version of its service and one catalog. */
  record Meaning(Definition definition, Plan plan, @Nullable Service service) {
    /** A subscriber's parameters with their defaults, or {@link Invalid} if they do not fit. */
    Map<String, Object> params(Map<String, Object> given) {
      Map<String, Object> params = service == null ? given : service.params(given);
      Arguments.bind(plan, params);
      return params;
    }

    /** The same for a subscriber of an earlier version, which may have had more parameters. */
    Map<String, Object> inheritedParams(Map<String, Object> given) {
      Map<String, Object> kept = new HashMap<>(given);
      if (service != null) {
        kept.keySet()
            .removeIf(name -> service.params().keySet().stream().noneMatch(name::equalsIgnoreCase));
      }
      return params(kept);
    }
  }

  private final Services services;
  private final ChangeLog log;
  private final Leased<String, Catalog> lease = new Leased<>(any -> Optional.of(readCatalog()));
  private volatile Catalog catalog = new Catalog(List.of());

  Definitions(Services services, ChangeLog log) {
    this.services = services;
    this.log = log;
  }

  /** Has every type whose PUT has returned. It is the same object as long as no type changes. */
  Catalog catalog() {
    lease.get("");
    return catalog;
  }

  /** Also has the properties that readings have only just brought. */
  synchronized Catalog readCatalog() {
    Catalog now = log.catalog();
    if (!now.types().equals(catalog.types())) {
      catalog = now;
    }
    return catalog;
  }

  /** The version of the target's service; null for a query, and for a service that is gone. */
  @Nullable Integer version(Target target) {
    return target.service() == null
        ? null
        : services.find(target.service()).map(Service::version).orElse(null);
  }

  /** Throws {@link Invalid} if the target cannot run, in words that the caller may read. */
  Meaning meaning(Target target, Catalog catalog, Caller caller) {
    String name = target.service();
    if (name == null) {
      String query = Objects.requireNonNull(target.query());
      Definition definition = new Definition(query, null, target.parameters(), catalog);
      return new Meaning(definition, requireSelf(definition.compile(target), target.self()), null);
    }
    Service service =
        services
            .find(name)
            .orElseThrow(() -> new Invalid("Service '%s' has been deleted.".formatted(name)));
    Definition definition =
        new Definition(
            service.query(), service.version(), service.context(catalog).parameters(), catalog);
    Plan plan;
    try {
      plan = definition.compile(target);
    } catch (Invalid e) {
      throw service.unfit(e, caller);
    }
    return new Meaning(definition, requireSelf(plan, target.self()), service);
  }

  static Plan requireSelf(Plan plan, @Nullable String selfType) {
    if (plan.usesSelf() && selfType == null) {
      throw new Invalid(
          "The query uses Self, but the subscription has no subject. Use a key that has one, or as"
              + " an admin pass \"self\": \"Type/id\".");
    }
    if (plan.relations().stream().anyMatch(relation -> relation.type() == null)) {
      throw new Invalid("There is no type '%s' for Self. Declare it first.".formatted(selfType));
    }
    return plan;
  }
}
