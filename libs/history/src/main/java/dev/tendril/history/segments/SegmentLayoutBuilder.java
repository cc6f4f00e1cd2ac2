package dev.tendril.history.segments;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.columns.ItemColumn;
import dev.tendril.model.columns.ReadingColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Looks at values, and chooses the fewest and smallest columns that hold them exactly. */
public final class SegmentLayoutBuilder {
  /** The limit for a file. Every column costs memory for each row, even where it is empty. */
  public static final int MOST_ITEM_COLUMNS = 128;

  private static final int LONGEST_PREFIX = 32;

  private static final double[] POWERS_OF_TEN =
      IntStream.rangeClosed(0, ItemLayout.MOST_DIGITS)
          .mapToDouble(power -> (double) LongMath.pow(10, power))
          .toArray();

  private final Map<String, ItemStatistics> items = new HashMap<>();
  private int widest;

  public void add(ItemValues values) {
    values.map().forEach(this::add);
    widest = Math.max(widest, values.footprint());
  }

  /** Like adding each reading's values, but goes by column. */
  void add(ReadingColumns readings) {
    int[] widths = new int[readings.size()];
    for (ItemColumn column : readings.columns()) {
      ItemStatistics item = statistics(column.name());
      for (int index = 0; index < column.size(); index++) {
        Object value = column.value(index);
        item.add(value);
        widths[column.row(index)] += ItemValues.footprint(value);
      }
    }
    widest = Math.max(widest, Ints.max(widths));
  }

  public void add(String item, Object value) {
    statistics(item).add(value);
  }

  /** Makes room for all the values that another layout holds. */
  public void add(SegmentLayout other) {
    other.items().forEach(item -> statistics(item.name()).add(item));
    widest = Math.max(widest, other.widest());
  }

  /** Makes room for any value of the item. */
  public void addAnyValue(String item) {
    statistics(item)
        .add(new ItemLayout(item, null, 0, EnumSet.allOf(ValuePart.class), ItemLayout.UNSCALED, 0));
  }

  /** Gives columns to the commonest items, up to a limit. The others share one. */
  public SegmentLayout build(int mostColumns) {
    List<ItemStatistics> commonestFirst = new ArrayList<>(items.values());
    commonestFirst.sort(
        Comparator.<ItemStatistics>comparingLong(item -> -item.count)
            .thenComparing(item -> item.name));
    Set<String> prefixes = new HashSet<>();
    List<ItemLayout> layouts = new ArrayList<>();
    int columns = 0;
    for (ItemStatistics item : commonestFirst) {
      columns += item.parts.size();
      layouts.add(item.layout(columns <= mostColumns ? newPrefix(item.name, prefixes) : null));
    }
    layouts.sort(Comparator.comparing(ItemLayout::name, ReadingFilter.ITEM_ORDER));
    return new SegmentLayout(layouts, widest);
  }

  private ItemStatistics statistics(String item) {
    return items.computeIfAbsent(item, ItemStatistics::new);
  }

  /** Keeps only plain letters and digits of a user's name, so that it is safe in SQL. */
  private static String newPrefix(String name, Set<String> taken) {
    String plain = NameRules.fold(name).replaceAll("[^a-z0-9]|^[^a-z]+", "");
    String start = plain.substring(0, Math.min(plain.length(), LONGEST_PREFIX));
    String prefix = start.matches("[a-z].*") ? start : "item" + start;
    return taken.add(prefix) ? prefix : numbered(prefix, taken);
  }

  private static String numbered(String prefix, Set<String> taken) {
    String numbered = prefix + "_" + taken.size();
    taken.add(numbered);
    return numbered;
  }

  private static final class ItemStatistics {
    private final String name;
    private final Set<ValuePart> parts = EnumSet.noneOf(ValuePart.class);
    private long count;
    private int digits;

    /** It ends past the most digits if a number is no short decimal. */
    private int scale;

    ItemStatistics(String name) {
      this.name = name;
    }

    void add(Object value) {
      count++;
      if (value instanceof Number number) {
        add(ValuePart.NUMBER, number.doubleValue());
        if (value instanceof Double && ValuePart.isWhole(number.doubleValue())) {
          parts.add(ValuePart.FRACTION);
        }
      } else if (value instanceof Point point) {
        add(ValuePart.LAT, point.lat());
        add(ValuePart.LON, point.lon());
      } else if (value instanceof String) {
        parts.add(ValuePart.TEXT);
      } else {
        parts.add(value instanceof Boolean ? ValuePart.BOOLEAN : ValuePart.JSON);
      }
      if (ValuePart.isInexact(value)) {
        parts.add(ValuePart.EXACT);
      }
    }

    void add(ItemLayout other) {
      count += other.count();
      parts.addAll(other.parts());
      digits = Math.max(digits, other.digits());
      scale = Math.max(scale, other.isScaled() ? other.scale() : POWERS_OF_TEN.length);
    }

    private void add(ValuePart part, double number) {
      parts.add(part);
      while (digits < POWERS_OF_TEN.length && Math.abs(number) >= POWERS_OF_TEN[digits]) {
        digits++;
      }
      while (scale < POWERS_OF_TEN.length
          && Math.rint(number * POWERS_OF_TEN[scale]) / POWERS_OF_TEN[scale] != number) {
        scale++;
      }
    }

    ItemLayout layout(@Nullable String prefix) {
      boolean exact = digits + scale <= ItemLayout.MOST_DIGITS;
      return new ItemLayout(
          name, prefix, count, parts, exact ? scale : ItemLayout.UNSCALED, digits);
    }
  }
}
