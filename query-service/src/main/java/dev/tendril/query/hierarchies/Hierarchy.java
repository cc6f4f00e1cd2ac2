package dev.tendril.query.hierarchies;

import dev.tendril.model.Catalog;
import dev.tendril.model.SubjectType;
import dev.tendril.xpath.tree.Levels;
import dev.tendril.xpath.tree.Place;
import java.util.List;

/** A stored hierarchy. A new type or new levels make a new version. */
record Hierarchy(String name, long version, String type, Levels levels) {
  /** The types whose subjects it shows, spelled as they are stored. */
  List<String> family(Catalog catalog) {
    return catalog.family(type).stream().map(SubjectType::name).toList();
  }

  List<String> paths(List<Place> places) {
    return places.stream().map(levels::path).toList();
  }
}
