package dev.tendril.query.watchdogs;

import dev.tendril.dpl.watching.CompiledWatchdogQuery;
import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.dpl.watching.SubscriptionValidator;
import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.WatchRequest;
import dev.tendril.platform.LeasedCache;
import dev.tendril.query.services.DplServiceCatalog;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Compiles a subscription's target, a service (saved query) or a query text, for current types. */
@Component
final class SubscriptionQueryResolver {
  private final DplServiceCatalog services;
  private final LifelogReader log;
  private final LeasedCache<String, TypeCatalog> lease =
      new LeasedCache<>(any -> Optional.of(readCatalog()));
  private volatile TypeCatalog catalog = new TypeCatalog(List.of());

  SubscriptionQueryResolver(DplServiceCatalog services, LifelogReader log) {
    this.services = services;
    this.log = log;
  }

  /** The cached types, with every completed definition. It is the same object until one changes. */
  TypeCatalog catalog() {
    lease.get("");
    return catalog;
  }

  /** The types as last read, with no call to the database. */
  TypeCatalog lastCatalog() {
    return catalog;
  }

  /** Bypasses the cache, to include properties that recent readings have just added. */
  synchronized TypeCatalog readCatalog() {
    TypeCatalog now = log.catalog();
    if (!now.types().equals(catalog.types())) {
      catalog = now;
    }
    return catalog;
  }

  /** The version of the target's service; null for a plain query or a deleted service. */
  @Nullable Integer version(WatchdogTarget target) {
    return target.service() == null
        ? null
        : services.find(target.service()).map(DplServiceDefinition::version).orElse(null);
  }

  /** Throws {@link BadInputException}, worded for the caller, if the target cannot run. */
  CompiledWatchdogQuery resolve(WatchdogTarget target, TypeCatalog catalog, ApiCaller caller) {
    return CompiledWatchdogQuery.of(target, catalog, services::find, caller);
  }

  boolean covers(ApiCaller key, WatchRequest request) {
    return SubscriptionValidator.covers(key, request, catalog(), services::find);
  }

  /** The engine for a new watchdog of a target that has been admitted. */
  String engineFor(WatchdogTarget target, ApiCaller caller) {
    return WatchdogPlacement.sharedEngine(resolve(target, catalog, caller).plan())
        .orElse(target.id());
  }

  WatchdogTarget admit(WatchRequest request) {
    return SubscriptionValidator.admit(request, readCatalog(), services::find);
  }
}
