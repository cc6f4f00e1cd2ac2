package dev.tendril.query.services;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.StoredDefinitions;
import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.dpl.watching.ServiceInfo;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.trust.AllowRoles;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Services")
class DplServiceController {
  /** A service (a named query), and the subject types that it reads. */
  record ServiceWithTypes(DplServiceDefinition service, List<String> types) {}

  private final DplServiceCatalog services;
  private final LifelogReader lifelog;
  private final StoredDefinitions definitions;

  /** Cached, because the gateway polls every second and compiling the queries is expensive. */
  private Map<DplServiceDefinition, ServiceWithTypes> known = Map.of();

  private List<SubjectType> knownUnder = List.of();

  DplServiceController(
      StoredDefinitions definitions, DplServiceCatalog services, LifelogReader lifelog) {
    this.services = services;
    this.lifelog = lifelog;
    this.definitions = definitions;
  }

  @PutMapping("/v1/services/{name}")
  @Operation(summary = "Create a service, or give it a new version")
  ResponseEntity<ServiceInfo> putService(
      @PathVariable String name,
      @RequestBody ServiceDefinition definition,
      @Parameter(description = "Save only over the version with this ETag")
          @RequestHeader(name = HttpHeaders.IF_MATCH, required = false)
          @Nullable String ifMatch,
      @Parameter(description = "With *, save only a new service")
          @RequestHeader(name = HttpHeaders.IF_NONE_MATCH, required = false)
          @Nullable String ifNoneMatch,
      ApiCaller caller) {
    NameRules.definition("service", name);
    definition.check(lifelog.catalog(), definitions);
    return tagged(
        services.save(name, definition, new ETagPrecondition(ifMatch, ifNoneMatch)), caller);
  }

  @GetMapping("/v1/services/{name}")
  @AllowRoles({KeyRole.PARTNER, KeyRole.DEVICE, KeyRole.AGENT})
  @Operation(summary = "Read a service's description and parameters")
  ResponseEntity<ServiceInfo> getService(@PathVariable String name, ApiCaller caller) {
    return tagged(services.get(name, caller), caller);
  }

  @GetMapping("/v1/services")
  @AllowRoles({KeyRole.PARTNER, KeyRole.DEVICE, KeyRole.AGENT})
  @Operation(summary = "List the services that this key may use")
  Page<ServiceInfo> listServices(@ParameterObject PagingParams paging, ApiCaller caller) {
    return services.list(caller, paging).map(service -> ServiceInfo.of(service, caller));
  }

  @GetMapping("/v1/services/{name}/versions")
  @Operation(summary = "List every version of a service, oldest first, even after it is deleted")
  Page<ServiceInfo> listServiceVersions(
      @PathVariable String name, @ParameterObject PagingParams paging, ApiCaller caller) {
    if (services.version(name, 1).isEmpty()) {
      throw ApiException.missing("service", name);
    }
    return services.versions(name, paging).map(service -> ServiceInfo.of(service, caller));
  }

  @DeleteMapping("/v1/services/{name}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Delete a service")
  void deleteService(@PathVariable String name) {
    services.delete(name);
  }

  /** Lists all services for the gateway, which forwards them to the agents that may need them. */
  @Hidden
  @GetMapping("/internal/services")
  synchronized List<ServiceWithTypes> listWithTypes() {
    TypeCatalog catalog = lifelog.catalog();
    Map<DplServiceDefinition, ServiceWithTypes> before =
        catalog.types().equals(knownUnder) ? known : Map.of();
    Map<DplServiceDefinition, ServiceWithTypes> now = new LinkedHashMap<>();
    for (DplServiceDefinition service : services.all()) {
      ServiceWithTypes same = before.get(service);
      now.put(
          service, same == null ? new ServiceWithTypes(service, types(service, catalog)) : same);
    }
    known = now;
    knownUnder = catalog.types();
    return List.copyOf(now.values());
  }

  private static List<String> types(DplServiceDefinition service, TypeCatalog catalog) {
    try {
      return DplCompiler.standing(service.query(), service.context(catalog)).types();
    } catch (BadInputException notForSubscribers) {
      return List.of();
    }
  }

  private static ResponseEntity<ServiceInfo> tagged(
      DplServiceDefinition service, ApiCaller caller) {
    return ResponseEntity.ok()
        .eTag(ETagPrecondition.tagOf(service.version()).formattedTag())
        .body(ServiceInfo.of(service, caller));
  }
}
