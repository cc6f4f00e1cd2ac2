package dev.tendril.model.columns;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** An ordered map of a few named values in one array, far cheaper to make than a hash table. */
public final class ItemArrayMap extends AbstractMap<String, @Nullable Object> {
  /** Beyond this size, a hash table is quicker. */
  public static final int MOST_SEARCHED_ITEMS = 12;

  /** Names alternate with their values, up to {@link #end}. */
  private @Nullable Object[] pairs;

  private int end;

  public ItemArrayMap() {
    pairs = new Object[MOST_SEARCHED_ITEMS];
  }

  private ItemArrayMap(Object[] pairs) {
    this.pairs = pairs;
    end = pairs.length;
  }

  /** Takes over an array in which names, all different, alternate with their values. */
  public static Map<String, Object> of(Object[] pairs) {
    Map<String, Object> map = new ItemArrayMap(pairs);
    return map.size() <= MOST_SEARCHED_ITEMS ? map : new LinkedHashMap<>(map);
  }

  @Override
  public int size() {
    return end / 2;
  }

  @Override
  public @Nullable Object get(@Nullable Object name) {
    int place = placeOf(name);
    return place == end ? null : pairs[place + 1];
  }

  @Override
  public boolean containsKey(@Nullable Object name) {
    return placeOf(name) < end;
  }

  @Override
  public @Nullable Object put(String name, @Nullable Object value) {
    int place = placeOf(name);
    if (place == pairs.length) {
      pairs = Arrays.copyOf(pairs, place + MOST_SEARCHED_ITEMS);
    }
    Object replaced = place == end ? null : pairs[place + 1];
    pairs[place] = name;
    pairs[place + 1] = value;
    end = Math.max(end, place + 2);
    return replaced;
  }

  @Override
  public void forEach(BiConsumer<? super String, ? super @Nullable Object> action) {
    for (int place = 0; place < end; place += 2) {
      action.accept(nameAt(place), pairs[place + 1]);
    }
  }

  @Override
  public Set<Entry<String, @Nullable Object>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public int size() {
        return ItemArrayMap.this.size();
      }

      @Override
      public Iterator<Entry<String, @Nullable Object>> iterator() {
        return new Entries();
      }
    };
  }

  /** Returns {@link #end} if the name is absent. */
  private int placeOf(@Nullable Object name) {
    int place = 0;
    while (place < end && !nameAt(place).equals(name)) {
      place += 2;
    }
    return place;
  }

  private String nameAt(int place) {
    return (String) Objects.requireNonNull(pairs[place]);
  }

  private final class Entries implements Iterator<Entry<String, @Nullable Object>> {
    private int next;

    @Override
    public boolean hasNext() {
      return next < end;
    }

    @Override
    public Entry<String, @Nullable Object> next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      next += 2;
      return new SimpleImmutableEntry<>(nameAt(next - 2), pairs[next - 1]);
    }

    @Override
    public void remove() {
      System.arraycopy(pairs, next, pairs, next - 2, end - next);
      next -= 2;
      end -= 2;
    }
  }
}
