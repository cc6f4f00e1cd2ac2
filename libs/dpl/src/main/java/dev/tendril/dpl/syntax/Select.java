package dev.tendril.dpl.syntax;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A query as written.
 *
 * @param clauses where each optional clause that it has starts
 */
public record Select(
    List<Item> items,
    List<From> from,
    @Nullable Node where,
    List<Node> keys,
    @Nullable Node having,
    List<Order> order,
    Map<Clause, Node> amounts,
    Map<Clause, Place> clauses) {

  /** The clauses that not every use of DPL allows. */
  public enum Clause {
    DISTINCT,
    GROUP_BY,
    HAVING,
    ORDER_BY,
    LIMIT,
    OFFSET,
    EVERY,
    FOR,
    CLEAR_AFTER;

    @Override
    public String toString() {
      return name().replace('_', ' ');
    }
  }

  /** One entry of the SELECT list. */
  public sealed interface Item {}

  /** {@code *} or {@code qualifier.*}. */
  public record Star(@Nullable Word qualifier, List<Word> except, Place at) implements Item {}

  /** One column, and the text that it was written as. */
  public record Value(Node value, @Nullable Word alias, String text) implements Item {}

  /** One relation, and how it joins those before it. */
  public record From(
      Word name,
      boolean history,
      @Nullable Node span,
      @Nullable Word alias,
      boolean optional,
      @Nullable Node on,
      Place at) {}

  /** One term of ORDER BY. */
  public record Order(Node value, boolean descending, boolean nullsFirst) {}
}
