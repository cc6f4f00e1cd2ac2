package dev.tendril.xpath.tree;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A hierarchy's leaf: one subject, with its items (named values) except those in its path. */
public final class SubjectLeaf implements HierarchyNode {
  /**
   * The form in which a leaf is sent between instances.
   *
   * @param time in microseconds
   * @param neverHeard whether the subject has only static properties
   */
  public record Serialized(
      SubjectId subject, HierarchyPath parent, long time, boolean neverHeard, ItemValues values) {}

  private record ItemNames(List<String> items, List<String> elements) {}

  /** A leaf without its values, with its key and its entry in an index by key. */
  private static final int LEAF_BYTES = 150;

  // There may be millions of leaves, so paths, names and short texts are interned.
  private static final int SHORT_TEXT = 16;
  private static final Interner<HierarchyPath> PLACES = Interners.newWeakInterner();
  private static final Interner<String> WORDS = Interners.newWeakInterner();
  private static final LoadingCache<List<String>, ItemNames> SHAPES =
      CacheBuilder.newBuilder()
          .weakValues()
          .build(
              CacheLoader.from(
                  items -> new ItemNames(items, items.stream().map(XmlNameEscaper::of).toList())));

  private final SubjectId key;
  private final HierarchyPath parent;
  private final long time;
  private final boolean neverHeard;
  private final ItemNames shape;
  private final Object[] values;
  private final int weight;
  private final int bytes;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public SubjectLeaf(Serialized row) {
    key = new SubjectId(WORDS.intern(row.subject().type()), row.subject().id());
    parent = PLACES.intern(row.parent());
    time = row.time();
    neverHeard = row.neverHeard();
    weight = (int) (1 + row.values().footprint() / 1_000);
    Map<String, Object> items = row.values().map();
    shape = SHAPES.getUnchecked(items.keySet().stream().sorted(NameRules::compare).toList());
    values = shape.items().stream().map(items::get).map(SubjectLeaf::shared).toArray();
    bytes = LEAF_BYTES + id().length() + Arrays.stream(values).mapToInt(SubjectLeaf::bytesOf).sum();
  }

  @JsonValue
  public Serialized row() {
    Map<String, Object> items = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      items.put(item(i), values[i]);
    }
    return new Serialized(key, parent, time, neverHeard, new ItemValues(items));
  }

  @Override
  public String id() {
    return key.id();
  }

  @Override
  public long bytes() {
    return bytes;
  }

  public SubjectId key() {
    return key;
  }

  public HierarchyPath parent() {
    return parent;
  }

  public long time() {
    return time;
  }

  boolean neverHeard() {
    return neverHeard;
  }

  /** The leaf's cost against size limits: one, plus one for each kilobyte of its items. */
  public int weight() {
    return weight;
  }

  public static long weight(Collection<SubjectLeaf> subjects) {
    return subjects.stream().mapToLong(each -> each.weight).sum();
  }

  /** The number of items, which are indexed in the order of their names. */
  public int size() {
    return values.length;
  }

  public String item(int index) {
    return shape.items().get(index);
  }

  public String element(int index) {
    return shape.elements().get(index);
  }

  public Object value(int index) {
    return values[index];
  }

  /** The index of the item with this element name, or -1. */
  public int indexOf(String element) {
    return shape.elements().indexOf(element);
  }

  public @Nullable Point location() {
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof Point point && item(i).equalsIgnoreCase(ItemValues.LOCATION)) {
        return point;
      }
    }
    return null;
  }

  private static int bytesOf(Object value) {
    if (value instanceof String text) {
      return 48 + text.length();
    }
    // Parsed JSON takes several times the length of its text.
    return value instanceof Map || value instanceof List ? 48 + 8 * value.toString().length() : 32;
  }

  private static Object shared(Object value) {
    return value instanceof String text && text.length() <= SHORT_TEXT ? WORDS.intern(text) : value;
  }
}
