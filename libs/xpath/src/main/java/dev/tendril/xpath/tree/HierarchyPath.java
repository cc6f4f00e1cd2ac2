package dev.tendril.xpath.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.List;

/** The ids that lead from a hierarchy's root to one node. Paths sort in document order. */
public record HierarchyPath(@JsonValue List<String> ids) implements Comparable<HierarchyPath> {
  public static final HierarchyPath ROOT = new HierarchyPath(List.of());

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public HierarchyPath {
    ids = List.copyOf(ids);
  }

  public static HierarchyPath of(String... ids) {
    return new HierarchyPath(List.of(ids));
  }

  public int depth() {
    return ids.size();
  }

  public HierarchyPath child(String id) {
    List<String> longer = new ArrayList<>(ids);
    longer.add(id);
    return new HierarchyPath(longer);
  }

  /** Not for the root. */
  public HierarchyPath parent() {
    return upTo(depth() - 1);
  }

  /** Whether the ids are short enough to be the key of a subtree's owner: 2,000 bytes in all. */
  public boolean isOwnable() {
    return String.join("", ids).getBytes(UTF_8).length <= 2_000;
  }

  /** The ancestor at this depth, or this path if it is no deeper than that. */
  public HierarchyPath upTo(int depth) {
    return depth >= depth() ? this : new HierarchyPath(ids.subList(0, depth));
  }

  /** Whether the other path equals this one or lies below it. */
  public boolean contains(HierarchyPath other) {
    return shared(other) == depth();
  }

  public HierarchyPath commonAncestor(HierarchyPath other) {
    return upTo(shared(other));
  }

  @Override
  public int compareTo(HierarchyPath other) {
    int shared = shared(other);
    return shared == depth() || shared == other.depth()
        ? depth() - other.depth()
        : NameRules.compare(ids.get(shared), other.ids.get(shared));
  }

  private int shared(HierarchyPath other) {
    int most = Math.min(depth(), other.depth());
    int depth = 0;
    while (depth < most && ids.get(depth).equals(other.ids.get(depth))) {
      depth++;
    }
    return depth;
  }
}
