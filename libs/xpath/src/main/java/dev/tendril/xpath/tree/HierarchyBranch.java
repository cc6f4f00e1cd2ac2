package dev.tendril.xpath.tree;

import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/**
 * An immutable inner node of a hierarchy, with its children sorted by id. An update builds a new
 * tree that shares every untouched branch with the old one. Only the root can be empty.
 */
public final class HierarchyBranch implements HierarchyNode {
  private static final HierarchyBranch EMPTY = new HierarchyBranch("", new HierarchyNode[0], 0);

  /** A branch without its children, with the path that its subjects share. */
  private static final int BRANCH_BYTES = 200;

  /** Sorts by id and then by type, because subjects of two subtypes may share an id. */
  private static final Comparator<HierarchyNode> ORDER =
      Comparator.comparing(HierarchyNode::id, NameRules::compare)
          .thenComparing(part -> part instanceof SubjectLeaf subject ? subject.key().type() : "");

  private final String id;
  private final HierarchyNode[] children;
  private final long bytes;

  private HierarchyBranch(String id, HierarchyNode[] children, long bytes) {
    this.bytes = bytes;
    this.id = id;
    this.children = children;
  }

  public static HierarchyBranch of(Collection<SubjectLeaf> subjects) {
    return EMPTY.with(List.of(), subjects);
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  public int size() {
    return children.length;
  }

  public HierarchyNode child(int index) {
    return children[index];
  }

  /** The index of the first child whose id is not less than this one. */
  public int seek(String childId) {
    int low = 0;
    int high = children.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (NameRules.compare(children[middle].id(), childId) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Whether a child exists at the index and has this id. */
  public boolean has(int index, String childId) {
    return index < children.length && children[index].id().equals(childId);
  }

  /** Visits the subjects at or below a path, in document order. Call it on the root. */
  public void forEach(HierarchyPath place, Consumer<SubjectLeaf> visitor) {
    visit(this, place, 0, visitor);
  }

  /**
   * Reports the bytes at each path, for branches down to a size. Smaller ones count towards their
   * parent, as subjects do. Call it on the root.
   */
  public void forEachSize(long smallest, ObjLongConsumer<HierarchyPath> visitor) {
    visitSizes(HierarchyPath.ROOT, smallest, visitor);
  }

  private void visitSizes(
      HierarchyPath place, long smallest, ObjLongConsumer<HierarchyPath> visitor) {
    long own = bytes;
    for (HierarchyNode child : children) {
      if (child instanceof HierarchyBranch branch && branch.bytes >= smallest) {
        branch.visitSizes(place.child(branch.id), smallest, visitor);
        own -= branch.bytes;
      }
    }
    visitor.accept(place, own);
  }

  /** Returns a new root. Removed subjects must be present, and added ones absent after removal. */
  public HierarchyBranch with(Collection<SubjectLeaf> removed, Collection<SubjectLeaf> added) {
    Edit edit = new Edit();
    removed.forEach(subject -> edit.at(subject.parent()).removed.add(subject));
    added.forEach(subject -> edit.at(subject.parent()).added.add(subject));
    return edit.applyTo(this);
  }

  private static void visit(
      HierarchyNode part, HierarchyPath place, int depth, Consumer<SubjectLeaf> visitor) {
    if (!(part instanceof HierarchyBranch branch)) {
      visitor.accept((SubjectLeaf) part);
    } else if (depth < place.depth()) {
      String wanted = place.ids().get(depth);
      for (int i = branch.seek(wanted); branch.has(i, wanted); i++) {
        visit(branch.children[i], place, depth + 1, visitor);
      }
    } else {
      for (HierarchyNode child : branch.children) {
        visit(child, place, depth + 1, visitor);
      }
    }
  }

  /** The pending changes to one branch, collected so that a batch copies each branch only once. */
  private static final class Edit {
    final Map<String, Edit> below = new HashMap<>();
    final List<HierarchyNode> removed = new ArrayList<>();
    final List<HierarchyNode> added = new ArrayList<>();

    Edit at(HierarchyPath place) {
      Edit edit = this;
      for (String id : place.ids()) {
        edit = edit.below.computeIfAbsent(id, unused -> new Edit());
      }
      return edit;
    }

    HierarchyBranch applyTo(HierarchyBranch old) {
      below.forEach(
          (id, edit) -> {
            int index = old.seek(id);
            HierarchyBranch child = new HierarchyBranch(id, EMPTY.children, BRANCH_BYTES);
            if (old.has(index, id)) {
              child = (HierarchyBranch) old.children[index];
              removed.add(child);
            }
            HierarchyBranch edited = edit.applyTo(child);
            if (edited.size() > 0) {
              added.add(edited);
            }
          });
      long bytes = old.bytes + bytesOf(added) - bytesOf(removed);
      return new HierarchyBranch(old.id, insertInto(removeFrom(old.children)), bytes);
    }

    private static long bytesOf(List<HierarchyNode> nodes) {
      return nodes.stream().mapToLong(HierarchyNode::bytes).sum();
    }

    // removeFrom and insertInto find changes by binary search, and only copy other children.

    private HierarchyNode[] removeFrom(HierarchyNode[] old) {
      HierarchyNode[] kept = old.clone();
      removed.forEach(part -> kept[Arrays.binarySearch(old, part, ORDER)] = null);
      return removed.isEmpty()
          ? old
          : Arrays.stream(kept).filter(Objects::nonNull).toArray(HierarchyNode[]::new);
    }

    private HierarchyNode[] insertInto(HierarchyNode[] old) {
      added.sort(ORDER);
      HierarchyNode[] merged = new HierarchyNode[old.length + added.size()];
      int copied = 0;
      for (int i = 0; i < added.size(); i++) {
        int before = -Arrays.binarySearch(old, added.get(i), ORDER) - 1;
        System.arraycopy(old, copied, merged, copied + i, before - copied);
        merged[before + i] = added.get(i);
        copied = before;
      }
      System.arraycopy(old, copied, merged, copied + added.size(), old.length - copied);
      return merged;
    }
  }
}
