package dev.tendril.model.columns;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** An unchangeable, ordered map of a few items in one array, far cheaper to make than a table. */
public final class ItemArrayMap extends AbstractMap<String, Object> {
  private static final int MOST_SEARCHED_ITEMS = 12;

  private final Object[] pairs;

  private ItemArrayMap(Object[] pairs) {
    this.pairs = pairs;
  }

  /** Takes over an array in which names, all different, alternate with their values. */
  public static Map<String, Object> of(Object[] pairs) {
    Map<String, Object> map = new ItemArrayMap(pairs);
    return map.size() <= MOST_SEARCHED_ITEMS ? map : new LinkedHashMap<>(map);
  }

  @Override
  public int size() {
    return pairs.length / 2;
  }

  @Override
  public @Nullable Object get(@Nullable Object name) {
    for (int i = 0; i < pairs.length; i += 2) {
      if (pairs[i].equals(name)) {
        return pairs[i + 1];
      }
    }
    return null;
  }

  @Override
  public boolean containsKey(@Nullable Object name) {
    return get(name) != null;
  }

  @Override
  public void forEach(BiConsumer<? super String, ? super Object> action) {
    for (int i = 0; i < pairs.length; i += 2) {
      action.accept((String) pairs[i], pairs[i + 1]);
    }
  }

  @Override
  public Set<Entry<String, Object>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public int size() {
        return ItemArrayMap.this.size();
      }

      @Override
      public Iterator<Entry<String, Object>> iterator() {
        return new Entries();
      }
    };
  }

  private final class Entries implements Iterator<Entry<String, Object>> {
    private int next;

    @Override
    public boolean hasNext() {
      return next < pairs.length;
    }

    @Override
    public Entry<String, Object> next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      next += 2;
      return Map.entry((String) pairs[next - 2], pairs[next - 1]);
    }
  }
}
