package dev.tendril.history.readings;

import dev.tendril.model.ValueKind;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Readings or current states as a SELECT for DuckDB. Its columns are {@code type} and {@code id},
 * the UTC timestamps {@code time} and {@code received}, {@code source} for readings, {@code stale}
 * for states, and those that are asked for of these, for item number i:
 *
 * <ul>
 *   <li>{@code n<i>}, {@code t<i>}, {@code b<i>}, {@code lat<i>} and {@code lon<i>}: its value if
 *       that is a number, text, a boolean or a point, and otherwise NULL;
 *   <li>{@code j<i>}: the exact JSON of a value of any kind;
 *   <li>{@code k<i>}, only if the item has a scale: the number times ten to that power, a BIGINT of
 *       at most 15 digits. {@code k<i>_lat} and {@code k<i>_lon} are the same for a point.
 * </ul>
 *
 * @param writer writes the SELECT, given the names of the item columns that it must have
 * @param earliest no row's time is before this
 * @param latest no row's time is after this
 */
public record SqlRelation(
    Function<Set<String>, String> writer, List<Item> items, Instant earliest, Instant latest) {
  /**
   * What is known of an item's values in this relation.
   *
   * @param kinds no other kind occurs
   * @param scale -1 if it has none
   */
  public record Item(Set<ValueKind> kinds, int scale) {}

  /** The SELECT with only these item columns. DuckDB is slow to plan the others, even unread. */
  public String select(Set<String> itemColumns) {
    return writer.apply(itemColumns);
  }
}
