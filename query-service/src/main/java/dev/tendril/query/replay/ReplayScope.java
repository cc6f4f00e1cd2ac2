package dev.tendril.query.replay;

import static java.util.stream.Collectors.toSet;

import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.model.AccuracyParser;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The subjects of one type that a replay needs, and their items.
 *
 * @param type in its stored spelling, without its subtypes
 * @param ids null for every subject
 * @param items in every stored spelling
 */
record ReplayScope(String type, @Nullable Set<String> ids, Set<String> items) {
  /** One scope for each type that the subscribers' queries read. */
  static List<ReplayScope> of(List<ReplaySubscriber> subscribers, TypeCatalog catalog) {
    List<PlanRelation> relations =
        subscribers.stream().flatMap(it -> it.plan().relations().stream()).distinct().toList();
    Set<String> read =
        relations.stream().flatMap(it -> it.items().stream()).map(NameRules::fold).collect(toSet());
    Set<String> whole =
        relations.stream()
            .filter(relation -> !relation.self() && relation.type() != null)
            .flatMap(it -> catalog.familyNames(Objects.requireNonNull(it.type())).stream())
            .collect(toSet());
    List<SubjectId> selves =
        subscribers.stream()
            .filter(subscriber -> subscriber.plan().usesSelf())
            .map(ReplaySubscriber::self)
            .filter(Objects::nonNull)
            .toList();
    return Stream.concat(whole.stream(), selves.stream().map(it -> catalog.storedName(it.type())))
        .distinct()
        .map(
            type ->
                new ReplayScope(
                    type,
                    whole.contains(type) ? null : idsOf(type, selves),
                    items(type, read, catalog)))
        .toList();
  }

  /** The same scope, with only those of its subjects that are among these. */
  ReplayScope only(Collection<SubjectId> subjects) {
    Set<String> kept = idsOf(type, subjects);
    if (ids != null) {
      kept.retainAll(ids);
    }
    return new ReplayScope(type, kept, items);
  }

  ReadingFilter filter() {
    ReadingFilter all = ReadingFilter.ofTypes(Set.of(type)).items(items);
    return ids == null ? all : all.ids(ids);
  }

  private static Set<String> idsOf(String type, Collection<SubjectId> subjects) {
    Set<String> ids = new HashSet<>();
    subjects.stream()
        .filter(it -> it.type().equalsIgnoreCase(type))
        .forEach(it -> ids.add(it.id()));
    return ids;
  }

  /** What the queries read, and what else the engine looks at to judge a reading. */
  static Set<String> items(String type, Set<String> read, TypeCatalog catalog) {
    var properties = catalog.properties(type);
    boolean hasAccuracy = properties.keySet().stream().anyMatch(AccuracyParser::isName);
    // With static properties, any other item is a sign of life.
    boolean needsAll = !catalog.staticProperties(type).isEmpty();
    Set<String> items = new HashSet<>();
    properties.forEach(
        (name, property) -> {
          if (needsAll
              || read.contains(name)
              || AccuracyParser.isName(name)
              || (hasAccuracy && name.equals(ItemValues.LOCATION))) {
            items.add(property.name());
            items.addAll(property.spellings());
          }
        });
    return items;
  }
}
