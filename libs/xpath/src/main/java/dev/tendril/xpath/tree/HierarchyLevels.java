package dev.tendril.xpath.tree;

import dev.tendril.model.BadInputException;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A hierarchy's level names, as in city, block, space. All but the last are grouping fields. */
public final class HierarchyLevels {
  private static final int MOST = 16;

  private final List<String> names;
  private final List<String> elements;

  public HierarchyLevels(List<String> names) {
    if (names.isEmpty() || names.size() > MOST) {
      throw new BadInputException(
          "'levels' needs 1 to %d names, such as [\"city\", \"block\", \"space\"]."
              .formatted(MOST));
    }
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!seen.add(NameRules.label("A level's name", name))) {
        throw new BadInputException(
            "Level '%s' is given twice. Names ignore letter case.".formatted(name));
      }
    }
    this.names = List.copyOf(names);
    elements = names.stream().map(XmlNameEscaper::of).toList();
  }

  public List<String> names() {
    return names;
  }

  /** The depth of the subjects, where the document has depth 0. */
  public int depth() {
    return names.size();
  }

  /** The XML element name of the nodes at a depth, counted from 1. */
  public String element(int depth) {
    return elements.get(depth - 1);
  }

  /** Builds a subject's leaf: the grouping fields give its path, and the others its values. */
  public SubjectLeaf place(SubjectState state, Set<String> staticProperties) {
    Map<String, Object> others = new HashMap<>(state.values().map());
    List<String> ids = new ArrayList<>();
    for (String level : names.subList(0, depth() - 1)) {
      Object value = others.remove(state.values().spelling(level));
      ids.add(value == null ? "" : XmlValueFormatter.of(value));
    }
    long time = EpochMicros.of(state.shownTime(staticProperties));
    boolean neverHeard = state.heard(staticProperties) == null;
    var parent = new HierarchyPath(ids);
    return new SubjectLeaf(
        new SubjectLeaf.Serialized(
            state.subject(), parent, time, neverHeard, new ItemValues(others)));
  }

  /** Returns an XPath that selects the node at this path. */
  public String path(HierarchyPath place) {
    StringBuilder path = new StringBuilder();
    for (int i = 0; i < place.depth(); i++) {
      path.append('/').append(elements.get(i));
      path.append("[@id=").append(literal(place.ids().get(i))).append(']');
    }
    return place.depth() == 0 ? "/" : path.toString();
  }

  /** Quotes text for XPath 1.0, which has no escapes: text with both quotes needs concat(). */
  private static String literal(String text) {
    if (!text.contains("'")) {
      return "'" + text + "'";
    }
    return text.contains("\"")
        ? "concat('" + text.replace("'", "', \"'\", '") + "')"
        : '"' + text + '"';
  }
}
