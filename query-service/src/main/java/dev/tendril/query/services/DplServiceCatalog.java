package dev.tendril.query.services;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.NameRules;
import dev.tendril.platform.persistence.LockedTransactions;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.data.domain.Limit;
import org.springframework.stereotype.Component;

/** Stores services (named queries) and their versions. Uncached, so changes apply at once. */
@Component
public final class DplServiceCatalog {
  private final DplServiceVersionRepository versions;
  private final EntityManager entities;
  private final LockedTransactions transactions;
  private final ApplicationEventPublisher events;
  private final Clock clock;

  DplServiceCatalog(
      DplServiceVersionRepository versions,
      EntityManager entities,
      LockedTransactions transactions,
      ApplicationEventPublisher events,
      Clock clock) {
    this.versions = versions;
    this.entities = entities;
    this.transactions = transactions;
    this.events = events;
    this.clock = clock;
  }

  /** Finds the current version of a service. */
  public Optional<DplServiceDefinition> find(String name) {
    return versions.findCurrent(NameRules.storable(name)).map(StoredDplServiceVersion::service);
  }

  DplServiceDefinition get(String name) {
    return find(name).orElseThrow(() -> ApiException.missing("service", name));
  }

  /** Requires a grant for the service. Without one, a caller cannot tell whether it exists. */
  public DplServiceDefinition get(String name, ApiCaller caller) {
    return DplServiceDefinition.granted(name, caller, this::find);
  }

  /** Finds any past or current version, even of a deleted service. */
  public Optional<DplServiceDefinition> version(String name, int version) {
    return versions
        .findById(new StoredDplServiceVersion.Key(NameRules.storable(name), version))
        .map(StoredDplServiceVersion::service);
  }

  List<DplServiceDefinition> all() {
    return services(versions.findAllCurrent());
  }

  /** The services that run on agents rather than on the hub. */
  public List<DplServiceDefinition> tasks() {
    return services(versions.findCurrentTasks());
  }

  Page<DplServiceDefinition> list(ApiCaller caller, PagingParams paging) {
    String[] granted = caller.services().toArray(String[]::new);
    var found = versions.findCurrentAfter(paging.after(), caller.admin(), granted, paging.fetch());
    return paging.page(services(found), DplServiceDefinition::name);
  }

  Page<DplServiceDefinition> versions(String name, PagingParams paging) {
    int after = paging.after(Integer::valueOf).orElse(0);
    var found =
        versions.findByNameAndVersionGreaterThanOrderByVersion(
            NameRules.storable(name), after, Limit.of(paging.fetch()));
    return paging.page(services(found), service -> String.valueOf(service.version()));
  }

  /**
   * Saves a new version. An unchanged definition adds none and skips the precondition, so that a
   * configuration file can be applied again and a save can be retried after a lost response.
   */
  DplServiceDefinition save(String name, ServiceDefinition definition, ETagPrecondition condition) {
    DplServiceDefinition saved =
        transactions.call("services", () -> store(name, definition, condition));
    events.publishEvent(new DplServiceChangedEvent(name));
    return saved;
  }

  void delete(String name) {
    transactions.run(
        "services", () -> entities.find(StoredDplService.class, get(name).name()).delete());
    events.publishEvent(new DplServiceChangedEvent(name));
  }

  private DplServiceDefinition store(
      String name, ServiceDefinition definition, ETagPrecondition condition) {
    DplServiceDefinition present = find(name).orElse(null);
    if (present != null
        && present.equals(definition.as(name, present.version(), present.created()))) {
      return present;
    }
    condition.check(name, present);
    StoredDplService service = entities.find(StoredDplService.class, name);
    if (service == null) {
      service = new StoredDplService(name);
      entities.persist(service);
    } else {
      // The definition is in another table, so JPA must be told to advance the @Version.
      entities.lock(service, LockModeType.PESSIMISTIC_FORCE_INCREMENT);
    }
    return versions.save(service.publish(definition, clock.instant())).service();
  }

  private static List<DplServiceDefinition> services(List<StoredDplServiceVersion> stored) {
    return stored.stream().map(StoredDplServiceVersion::service).toList();
  }
}
