package dev.tendril.lifelog.types;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.NameRules;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.UnitConverter;
import dev.tendril.model.ValueKind;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The request body that defines a subject type. */
record TypeRequest(
    @JsonProperty("extends") @Schema(description = "The type whose properties it inherits")
        @Nullable String parent,
    @Schema(
            description =
                "How long a value can be trusted, or 'never' for things that do not report",
            example = "30 seconds")
        @Nullable String fresh,
    @Schema(
            description = "How far a silent subject may be from where it was last heard",
            example = "500 m")
        @Nullable String drift,
    @JsonProperty("static")
        @Schema(description = "Properties that never go stale, and whose change is no sign of life")
        @Nullable List<@Nullable String> staticProperties,
    @Schema(example = "{\"SOG\": \"number\", \"location\": \"point\"}")
        @Nullable Map<String, @Nullable ValueKind> properties) {

  static final String NEVER = "never";

  private static final int DEEPEST = 16;

  /** Builds the new type, or throws if it conflicts with its ancestors or subtypes. */
  SubjectType resolve(SubjectType old, TypeCatalog catalog) {
    boolean never = fresh != null && fresh.strip().equalsIgnoreCase(NEVER);
    Duration lasting = fresh == null || never ? null : duration(fresh);
    var liveness =
        new StalenessSettings(
            never, drift == null ? null : UnitConverter.metres(drift), staticNames());
    String name = old.name();
    var type =
        new SubjectType(
            name, parent(name, catalog), lasting, declared(), old.seen(), liveness, old.mixed());
    var after = new TypeCatalog(Stream.concat(catalog.types().stream(), Stream.of(type)).toList());
    for (SubjectType member : after.family(type.name())) {
      checkLineage(member, after);
      checkUndeclared(member.name(), catalog, after);
    }
    return type;
  }

  private static Duration duration(String fresh) {
    String advice = " For things that do not report, 'fresh' can be never.";
    Duration duration;
    try {
      duration = UnitConverter.duration(fresh);
    } catch (BadInputException e) {
      throw new BadInputException(e.getMessage() + advice);
    }
    if (duration.toMillis() < 1) {
      throw new BadInputException("'fresh' must be longer than zero." + advice);
    }
    return duration;
  }

  private List<String> staticNames() {
    if (staticProperties == null) {
      return List.of();
    }
    if (staticProperties.size() > ItemLimits.ITEMS) {
      throw new BadInputException(
          "'static' can name at most %d properties.".formatted(ItemLimits.ITEMS));
    }
    return staticProperties.stream()
        .map(name -> NameRules.item(name == null ? "" : name))
        .distinct()
        .toList();
  }

  private @Nullable String parent(String name, TypeCatalog catalog) {
    if (parent == null) {
      return null;
    }
    SubjectType found = catalog.type(parent).orElse(null);
    if (found == null) {
      throw new BadInputException(
          "There is no type '%s' to extend. Declare it first."
              .formatted(NameRules.excerpt(parent)));
    }
    if (catalog.isA(found.name(), name)) {
      throw new BadInputException(
          "%s cannot extend %s: a type cannot be its own ancestor.".formatted(name, found.name()));
    }
    return found.name();
  }

  private Map<String, ValueKind> declared() {
    Map<String, ValueKind> declared = new LinkedHashMap<>();
    if (properties == null) {
      return declared;
    }
    if (ItemLimits.tooMany(properties.keySet())) {
      throw new BadInputException(
          "A type can declare at most %d properties.".formatted(ItemLimits.ITEMS));
    }
    Set<String> folded = new HashSet<>();
    properties.forEach(
        (name, kind) -> {
          if (!folded.add(NameRules.fold(NameRules.item(name)))) {
            throw new BadInputException(
                "Property '%s' is given twice. Names ignore letter case.".formatted(name));
          }
          declared.put(name, kind == null ? ValueKind.named("null") : kind);
        });
    return declared;
  }

  /** A type that is already past the limit may stay so, but may not go further. */
  private static void checkUndeclared(String type, TypeCatalog before, TypeCatalog after) {
    Set<String> undeclared = after.undeclaredItems(type);
    if (ItemLimits.tooMany(undeclared) && undeclared.size() > before.undeclaredItems(type).size()) {
      throw new BadInputException(
          "This would leave %s with more than %d undeclared item names. Keep its properties declared."
              .formatted(type, ItemLimits.ITEMS));
    }
  }

  /** A query on a type reads its subtypes too, so they must agree on each property's kind. */
  private static void checkLineage(SubjectType member, TypeCatalog catalog) {
    if (catalog.lineage(member.name()).size() > DEEPEST) {
      throw new BadInputException(
          "Types can extend each other at most %d deep.".formatted(DEEPEST));
    }
    Map<String, ValueKind> kinds = new HashMap<>();
    for (SubjectType type : catalog.lineage(member.name())) {
      for (Map.Entry<String, ValueKind> own : type.declared().entrySet()) {
        ValueKind below = kinds.putIfAbsent(NameRules.fold(own.getKey()), own.getValue());
        if (below != null && below != own.getValue()) {
          throw new BadInputException(
              "Property '%s' is %s in %s but %s in its subtype %s. Give it one kind."
                  .formatted(own.getKey(), own.getValue(), type.name(), below, member.name()));
        }
      }
    }
  }
}
