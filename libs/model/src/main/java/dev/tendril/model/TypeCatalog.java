package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A snapshot of all subject types, which resolves inheritance. Look-ups ignore letter case. */
public final class TypeCatalog {
  /**
   * A property as a query sees it.
   *
   * @param spellings the letter-case variants of its name in stored readings, subtypes included
   * @param kinds {@code kind}, then any other kinds that an undeclared item was stored with
   */
  public record Property(
      String name, ValueKind kind, boolean declared, Set<String> spellings, Set<ValueKind> kinds) {}

  private final Map<String, SubjectType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public TypeCatalog(Collection<SubjectType> types) {
    types.forEach(type -> this.types.put(type.name(), type));
  }

  @JsonValue
  public List<SubjectType> types() {
    return List.copyOf(types.values());
  }

  public Optional<SubjectType> type(String name) {
    return Optional.ofNullable(types.get(name));
  }

  /** The type, then its parent, and so on up; empty for an unknown type. */
  public List<SubjectType> lineage(String name) {
    List<SubjectType> lineage = new ArrayList<>();
    SubjectType type = types.get(name);
    while (type != null) {
      lineage.add(type);
      type = type.parent() == null ? null : types.get(type.parent());
    }
    return lineage;
  }

  /** The type's name in its stored letter case, or the argument if there is no such type. */
  public String storedName(String type) {
    return type(type).map(SubjectType::name).orElse(type);
  }

  /** Whether the type is the ancestor or extends it. */
  public boolean isA(String type, String ancestor) {
    return type.equalsIgnoreCase(ancestor)
        || lineage(type).stream().anyMatch(each -> each.name().equalsIgnoreCase(ancestor));
  }

  /** The type and all its subtypes. */
  public List<SubjectType> family(String name) {
    return types.values().stream().filter(type -> isA(type.name(), name)).toList();
  }

  /** The stored names of the type and its subtypes. */
  public List<String> familyNames(String name) {
    return family(name).stream().map(SubjectType::name).toList();
  }

  /** How long the type's data stays fresh, by its own or inherited setting; empty for no limit. */
  public Optional<Duration> fresh(String name) {
    return setterOfFresh(name).map(SubjectType::fresh);
  }

  /** Whether the type has {@code fresh: never}, directly or by inheritance. */
  public boolean neverStale(String name) {
    return setterOfFresh(name).filter(type -> type.liveness().neverStale()).isPresent();
  }

  /** How many metres a silent subject may have moved: the own, inherited or default setting. */
  public double drift(String name) {
    return lineage(name).stream()
        .map(type -> type.liveness().drift())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(StalenessSettings.DEFAULT_DRIFT_METRES);
  }

  /** The lower-case names of the type's own and inherited static (never stale) properties. */
  public Set<String> staticProperties(String name) {
    return lineage(name).stream()
        .flatMap(type -> type.liveness().staticProperties().stream())
        .map(NameRules::fold)
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Whether the subject's non-static items are all older than its type's {@link #fresh}. */
  public boolean isStale(SubjectState state, Instant now) {
    String type = state.subject().type();
    Instant heard = state.heard(staticProperties(type));
    return fresh(type).filter(span -> heard == null || heard.plus(span).isBefore(now)).isPresent();
  }

  private Optional<SubjectType> setterOfFresh(String name) {
    return lineage(name).stream()
        .filter(type -> type.fresh() != null || type.liveness().neverStale())
        .findFirst();
  }

  /**
   * The properties declared on the type or an ancestor, or seen on it or a subtype, keyed by
   * lower-case name. Computed on each call, so cache the result on a hot path.
   */
  public Map<String, Property> properties(String name) {
    Map<String, Property> properties = new LinkedHashMap<>();
    for (SubjectType type : lineage(name)) {
      type.declared().forEach((item, kind) -> note(properties, item, kind, true));
    }
    for (SubjectType type : family(name)) {
      type.seen().forEach((item, kind) -> note(properties, item, kind, false));
      type.mixed()
          .forEach((item, kinds) -> kinds.forEach(kind -> note(properties, item, kind, false)));
    }
    return properties;
  }

  /** The lower-case names of the items stored on the type itself that no property declares. */
  public Set<String> undeclaredItems(String name) {
    Set<String> items = new HashSet<>();
    type(name).ifPresent(own -> own.seen().keySet().forEach(it -> items.add(NameRules.fold(it))));
    for (SubjectType type : lineage(name)) {
      type.declared().keySet().forEach(item -> items.remove(NameRules.fold(item)));
    }
    return items;
  }

  /** A parentless type with all its properties, so that queries compile without the catalog. */
  public SubjectType flattened(String name) {
    Map<String, ValueKind> declared = new TreeMap<>();
    Map<String, ValueKind> seen = new TreeMap<>();
    Map<String, List<ValueKind>> mixed = new TreeMap<>();
    for (Property property : properties(name).values()) {
      if (property.kinds().size() == 1) {
        declared.put(property.name(), property.kind());
      } else {
        seen.put(property.name(), property.kind());
        mixed.put(property.name(), List.copyOf(property.kinds()));
      }
    }
    return new SubjectType(name, null, null, declared, seen, StalenessSettings.UNSET, mixed);
  }

  /** Whether the named types have the same subtypes and staleness settings in both catalogs. */
  public boolean sameStalenessRules(TypeCatalog other, List<String> names) {
    return stalenessRules(names).equals(other.stalenessRules(names));
  }

  private List<List<Object>> stalenessRules(List<String> names) {
    var members = names.stream().flatMap(name -> family(name).stream());
    return members.map(type -> stalenessRules(type.name())).toList();
  }

  private List<Object> stalenessRules(String type) {
    return List.of(type, fresh(type), neverStale(type), drift(type), staticProperties(type));
  }

  private static void note(
      Map<String, Property> known, String item, ValueKind kind, boolean declared) {
    var first = new Property(item, kind, declared, new LinkedHashSet<>(), new LinkedHashSet<>());
    Property property = known.computeIfAbsent(NameRules.fold(item), folded -> first);
    if (!property.declared() || property.kinds().isEmpty()) {
      property.kinds().add(kind);
    }
    if (!declared) {
      property.spellings().add(item);
    }
  }
}
