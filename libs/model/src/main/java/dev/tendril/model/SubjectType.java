package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The definition of one subject type, without inherited settings; {@link TypeCatalog} adds those.
 *
 * @param seen each stored item (field) name, with its main data type, ignoring values such as n/a
 * @param mixed all the data types of each item that has been stored with more than one
 */
public record SubjectType(
    String name,
    @Nullable String parent,
    @Nullable Duration fresh,
    Map<String, ValueKind> declared,
    Map<String, ValueKind> seen,
    StalenessSettings liveness,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, List<ValueKind>> mixed) {
  /** Defaults {@code liveness} and {@code mixed}, which types stored by version 0.1.0 lack. */
  @JsonCreator
  public SubjectType {
    liveness = Objects.requireNonNullElse(liveness, StalenessSettings.UNSET);
    mixed = Objects.requireNonNullElse(mixed, Map.of());
  }

  public SubjectType(
      String name,
      @Nullable String parent,
      @Nullable Duration fresh,
      Map<String, ValueKind> declared,
      Map<String, ValueKind> seen) {
    this(name, parent, fresh, declared, seen, StalenessSettings.UNSET, Map.of());
  }
}
