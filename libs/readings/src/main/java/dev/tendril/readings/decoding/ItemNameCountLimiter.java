package dev.tendril.readings.decoding;

import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the item names of one subject type. Their number is limited, because the hub keeps them
 * all in memory, and a client that puts data in names would add to them without end.
 */
public final class ItemNameCountLimiter {
  private final String type;
  private final Map<String, ValueKind> declared = new HashMap<>();
  private final List<String> polygons = new ArrayList<>();
  private final Set<String> known;
  private final TypeCatalog catalog;

  /**
   * @param known a concurrent set of the undeclared names, in lower case. It is reused across
   *     catalog versions, since a catalog lacks the names of readings that are still queued.
   */
  public ItemNameCountLimiter(String type, TypeCatalog catalog, Set<String> known) {
    this.type = type;
    this.known = known;
    this.catalog = catalog;
    for (TypeCatalog.Property property : catalog.properties(type).values()) {
      if (property.declared()) {
        declared.put(NameRules.fold(property.name()), property.kind());
        if (property.kind() == ValueKind.POLYGON) {
          polygons.add(property.name());
        }
      }
    }
    synchronized (known) {
      known.addAll(catalog.undeclaredItems(type));
      known.removeIf(name -> !counts(name));
    }
  }

  public @Nullable ValueKind declared(String item) {
    return declared.isEmpty() ? null : declared.get(NameRules.fold(item));
  }

  /** Strips the prefix from Type/id, the form used in the export of a type that has subtypes. */
  String id(String subject) {
    int slash = subject.indexOf('/');
    SubjectType named = slash < 1 ? null : catalog.type(subject.substring(0, slash)).orElse(null);
    if (named == null
        || !subject.startsWith(named.name())
        || (named.parent() == null && catalog.family(named.name()).size() == 1)) {
      return subject;
    }
    if (!named.name().equalsIgnoreCase(type)) {
      throw new BadInputException(
          "'%s' is of type %s, but this source is for %s. Send it to a source of its own type."
              .formatted(NameRules.excerpt(subject), named.name(), type));
    }
    return subject.substring(slash + 1);
  }

  /** The names of the properties that are declared as polygons. */
  List<String> polygons() {
    return polygons;
  }

  /** Registers a reading's item names. Throws if the new ones would exceed the type's limit. */
  void admit(Set<String> items) {
    for (String item : items) {
      if (isNew(NameRules.fold(item))) {
        add(items.stream().map(NameRules::fold).toList());
        return;
      }
    }
  }

  private boolean isNew(String folded) {
    return !known.contains(folded) && counts(folded);
  }

  private boolean counts(String folded) {
    return ItemLimits.counts(folded) && !declared.containsKey(folded);
  }

  private void add(List<String> names) {
    synchronized (known) {
      List<String> fresh = names.stream().filter(this::isNew).toList();
      if (!fresh.isEmpty() && known.size() + fresh.size() > ItemLimits.ITEMS) {
        String last = NameRules.excerpt(fresh.get(fresh.size() - 1));
        throw new BadInputException(
            ("Item '%s' is one name too many: type %s may have %d undeclared. Keep changing names inside one"
                    + " JSON item, or declare this one.")
                .formatted(last, type, ItemLimits.ITEMS));
      }
      known.addAll(fresh);
    }
  }
}
