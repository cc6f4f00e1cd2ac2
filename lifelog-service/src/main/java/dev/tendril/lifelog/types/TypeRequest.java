package dev.tendril.lifelog.types;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tendril.model.Catalog;
import dev.tendril.model.Invalid;
import dev.tendril.model.Items;
import dev.tendril.model.Kind;
import dev.tendril.model.Names;
import dev.tendril.model.SubjectType;
import dev.tendril.model.Units;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A type's definition as it is sent. */
record TypeRequest(
    @JsonProperty("extends") @Schema(description = "The type whose properties it inherits")
        @Nullable String parent,
    @Schema(description = "How long a value can be trusted", example = "30 seconds")
        @Nullable String fresh,
    @Schema(example = "{\"SOG\": \"number\", \"location\": \"point\"}")
        @Nullable Map<String, @Nullable Kind> properties) {

  private static final int DEEPEST = 16;

  /** The type that it defines, if that fits among the others. */
  SubjectType resolve(SubjectType old, Catalog catalog) {
    Duration lasting = fresh == null ? null : Units.duration(fresh);
    if (lasting != null && lasting.toMillis() < 1) {
      throw new Invalid(
          "'fresh' must be longer than zero. Leave it out for values that never go stale.");
    }
    SubjectType type =
        new SubjectType(old.name(), parent(old.name(), catalog), lasting, declared(), old.seen());
    Catalog after = new Catalog(Stream.concat(catalog.types().stream(), Stream.of(type)).toList());
    after.family(type.name()).forEach(member -> checkLineage(member, after));
    return type;
  }

  private @Nullable String parent(String name, Catalog catalog) {
    if (parent == null) {
      return null;
    }
    SubjectType found =
        catalog
            .type(parent)
            .orElseThrow(
                () ->
                    new Invalid(
                        "There is no type '%s' to extend. Declare it first."
                            .formatted(Names.excerpt(parent))));
    if (catalog.isA(found.name(), name)) {
      throw new Invalid(
          "%s cannot extend %s: a type cannot be its own ancestor.".formatted(name, found.name()));
    }
    return found.name();
  }

  private Map<String, Kind> declared() {
    Map<String, Kind> declared = new LinkedHashMap<>();
    if (properties == null) {
      return declared;
    }
    if (properties.size() > Items.MOST) {
      throw new Invalid("A type can declare at most %d properties.".formatted(Items.MOST));
    }
    Set<String> folded = new HashSet<>();
    properties.forEach(
        (name, kind) -> {
          if (!folded.add(Names.fold(Names.item(name)))) {
            throw new Invalid(
                "Property '%s' is given twice. Names ignore letter case.".formatted(name));
          }
          declared.put(name, kind == null ? Kind.named("null") : kind);
        });
    return declared;
  }

  /** A query on a type reads its subtypes too, so they must agree on what a property is. */
  private static void checkLineage(SubjectType member, Catalog catalog) {
    if (catalog.lineage(member.name()).size() > DEEPEST) {
      throw new Invalid("Types can extend each other at most %d deep.".formatted(DEEPEST));
    }
    Map<String, Kind> kinds = new HashMap<>();
    for (SubjectType type : catalog.lineage(member.name())) {
      type.declared()
          .forEach(
              (name, kind) -> {
                Kind below = kinds.putIfAbsent(Names.fold(name), kind);
                if (below != null && below != kind) {
                  throw new Invalid(
                      "Property '%s' is %s in %s but %s in its subtype %s. Give it one kind."
                          .formatted(name, kind, type.name(), below, member.name()));
                }
              });
    }
  }
}
