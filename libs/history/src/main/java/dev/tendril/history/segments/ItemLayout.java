package dev.tendril.history.segments;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.math.LongMath;
import dev.tendril.history.duckdb.SuppliedColumn;
import dev.tendril.model.NameRules;
import java.util.Collection;
import java.util.Set;
import java.util.function.Function;
import org.duckdb.DuckDBColumnType;
import org.jspecify.annotations.Nullable;

/**
 * How a segment (a file of readings) holds one item.
 *
 * @param prefix starts the names of its columns; null if it is in {@link SegmentLayout#REST}
 * @param count about how many readings have it
 * @param scale each of its numbers is a BIGINT divided by ten to this power; {@link #UNSCALED} if
 *     they are stored as doubles
 * @param digits the most digits that one of its numbers has before the decimal point
 */
public record ItemLayout(
    String name, @Nullable String prefix, long count, Set<ValuePart> parts, int scale, int digits) {
  public static final int UNSCALED = -1;

  /** A double tells apart all decimals of up to this many digits. */
  static final int MOST_DIGITS = 15;

  public ItemLayout {
    parts = ImmutableSortedSet.copyOf(parts);
  }

  /** The scale at which every number of all these items is exact, or {@link #UNSCALED}. */
  public static int commonScale(Collection<ItemLayout> items) {
    int scale = items.stream().mapToInt(ItemLayout::scale).max().orElse(0);
    boolean exact =
        items.stream().allMatch(item -> item.isScaled() && item.digits + scale <= MOST_DIGITS);
    return exact ? scale : UNSCALED;
  }

  public boolean isScaled() {
    return scale != UNSCALED;
  }

  public boolean hasColumns() {
    return prefix != null;
  }

  /** Such as {@code speed_number_x10}. It needs no quotes in SQL. */
  public String column(ValuePart part) {
    String column = prefix + "_" + NameRules.fold(part.name());
    return part.isNumeric() && isScaled() ? column + "_x" + factor() : column;
  }

  /** What its numbers were multiplied by. */
  long factor() {
    return LongMath.pow(10, scale);
  }

  /** One of its columns, given a way to get a row's value of this item. */
  <T> SuppliedColumn<T> supplied(ValuePart part, Function<T, @Nullable Object> values) {
    boolean scaled = part.isNumeric() && isScaled();
    double factor = scaled ? (double) factor() : 1;
    return new SuppliedColumn<>(
        column(part),
        type(part),
        row -> {
          Object value = values.apply(row);
          Object cell = value == null ? null : part.of(value);
          return scaled && cell instanceof Double number
              ? (Object) Math.round(number * factor)
              : cell;
        });
  }

  /**
   * SQL for one of its columns, from a file whose values this layout has room for.
   *
   * @param stored how that file holds the item; null if it does not
   */
  String converted(ValuePart part, @Nullable ItemLayout stored) {
    if (stored == null || !stored.parts.contains(part)) {
      return "NULL::" + type(part);
    }
    String column = stored.column(part);
    if (!part.isNumeric() || stored.scale == scale) {
      return column;
    }
    return isScaled()
        ? column + " * " + (factor() / stored.factor())
        : column + "::DOUBLE / " + stored.factor() + "::DOUBLE";
  }

  private DuckDBColumnType type(ValuePart part) {
    return part.isNumeric() && isScaled() ? DuckDBColumnType.BIGINT : part.type();
  }
}
