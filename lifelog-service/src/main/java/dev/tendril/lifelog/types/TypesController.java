package dev.tendril.lifelog.types;

import static java.math.MathContext.DECIMAL32;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.UnitConverter;
import dev.tendril.model.ValueKind;
import dev.tendril.platform.trust.AllowRoles;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Types")
final class TypesController {
  record TypeDefinition(
      String name,
      @JsonProperty("extends") @Nullable String parent,
      @Schema(description = "In seconds; its own, or else inherited") @Nullable Double fresh,
      @Schema(description = "Whether 'fresh' is never, its own or inherited") boolean neverStale,
      @Schema(description = "In metres; its own, or else inherited, or else 500") double drift,
      @JsonProperty("static") @Schema(description = "Its own and inherited")
          List<String> staticProperties,
      OwnTypeSettings own,
      @Schema(description = "Declared on this type") Map<String, ValueKind> properties,
      @Schema(description = "Declared on its ancestors") Map<String, ValueKind> inherited,
      @Schema(description = "Stored on this type, declared or not") Map<String, ValueKind> seen) {}

  @Schema(description = "What the type itself sets, in the form that PUT takes")
  record OwnTypeSettings(
      @Nullable String fresh,
      @Nullable String drift,
      @JsonProperty("static") List<String> staticProperties) {

    static OwnTypeSettings of(SubjectType type) {
      StalenessSettings liveness = type.liveness();
      Duration fresh = type.fresh();
      Double drift = liveness.drift();
      String lasting = fresh == null ? null : UnitConverter.text(fresh);
      return new OwnTypeSettings(
          liveness.neverStale() ? TypeRequest.NEVER : lasting,
          drift == null
              ? null
              : new BigDecimal(drift, DECIMAL32).stripTrailingZeros().toPlainString() + " m",
          liveness.staticProperties());
    }
  }

  private final TypeDefinitionService definitions;
  private final LifelogReader log;

  TypesController(TypeDefinitionService definitions, LifelogReader log) {
    this.definitions = definitions;
    this.log = log;
  }

  @Operation(summary = "Declare or replace a type")
  @PutMapping("/v1/types/{name}")
  TypeDefinition put(
      ApiCaller caller, @PathVariable String name, @RequestBody TypeRequest request) {
    definitions.define(name, request);
    return get(caller, name);
  }

  @Operation(summary = "Get a type")
  @AllowRoles(KeyRole.PARTNER)
  @GetMapping("/v1/types/{name}")
  TypeDefinition get(ApiCaller caller, @PathVariable String name) {
    TypeCatalog catalog = log.catalog();
    if (!caller.mayRead(name, catalog)) {
      throw ApiException.forbidden("This key has no grant for that type.");
    }
    return shown(catalog.type(name).orElseThrow(() -> ApiException.missing("type", name)), catalog);
  }

  @Operation(summary = "List the types that the caller may read")
  @AllowRoles(KeyRole.PARTNER)
  @GetMapping("/v1/types")
  Page<TypeDefinition> list(ApiCaller caller, PagingParams paging) {
    TypeCatalog catalog = log.catalog();
    String after = paging.after();
    List<SubjectType> types =
        catalog.types().stream()
            .filter(type -> type.name().compareToIgnoreCase(after) > 0)
            .filter(type -> caller.mayRead(type.name(), catalog))
            .limit(paging.fetch())
            .toList();
    return paging.page(types, SubjectType::name).map(type -> shown(type, catalog));
  }

  @Operation(summary = "Delete a type that has no subtype, source or subject")
  @DeleteMapping("/v1/types/{name}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void delete(@PathVariable String name) {
    definitions.delete(name);
  }

  @GetMapping("/internal/catalog")
  TypeCatalog catalog() {
    return log.catalog();
  }

  @PutMapping("/internal/types/{name}")
  SubjectType obtain(@PathVariable String name) {
    return definitions.obtain(name);
  }

  private static TypeDefinition shown(SubjectType type, TypeCatalog catalog) {
    Map<String, ValueKind> inherited = new LinkedHashMap<>();
    List<SubjectType> lineage = catalog.lineage(type.name());
    lineage.stream().skip(1).forEach(ancestor -> inherited.putAll(ancestor.declared()));
    Double fresh =
        catalog.fresh(type.name()).map(duration -> duration.toMillis() / 1e3).orElse(null);
    List<String> staticProperties =
        lineage.stream()
            .flatMap(each -> each.liveness().staticProperties().stream())
            .distinct()
            .toList();
    return new TypeDefinition(
        type.name(),
        type.parent(),
        fresh,
        catalog.neverStale(type.name()),
        catalog.drift(type.name()),
        staticProperties,
        OwnTypeSettings.of(type),
        type.declared(),
        inherited,
        type.seen());
  }
}
