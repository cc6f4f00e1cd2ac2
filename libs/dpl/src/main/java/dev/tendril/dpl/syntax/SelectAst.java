package dev.tendril.dpl.syntax;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The syntax tree of a query. A UNION is held as {@code SELECT * FROM (a UNION b)}.
 *
 * @param windows those that the WINDOW clause names
 * @param clauses where each optional clause starts
 */
public record SelectAst(
    List<Named<SelectAst>> with,
    List<Item> items,
    List<From> from,
    @Nullable SyntaxNode where,
    List<SyntaxNode> keys,
    @Nullable SyntaxNode having,
    List<Named<WindowAst>> windows,
    List<Order> order,
    Map<Clause, SyntaxNode> amounts,
    Map<Clause, TextPosition> clauses) {

  /** The optional clauses, which only some kinds of query allow. */
  public enum Clause {
    WITH,
    DISTINCT,
    GROUP_BY,
    HAVING,
    WINDOW,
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

  /** One entry of WITH or WINDOW. */
  public record Named<T>(Identifier name, T definition) {}

  /** One entry of the SELECT list. */
  public sealed interface Item {}

  /** A wildcard, written {@code *} or {@code qualifier.*}, with the names after EXCEPT. */
  public record Star(@Nullable Identifier qualifier, List<Identifier> except, TextPosition at)
      implements Item {}

  /** One selected expression, with its alias and its original text. */
  public record Value(SyntaxNode value, @Nullable Identifier alias, String text) implements Item {}

  /** One relation in FROM, and how it joins the earlier ones. {@code optional} is a LEFT JOIN. */
  public record From(
      Source source,
      @Nullable Identifier alias,
      boolean optional,
      @Nullable SyntaxNode on,
      TextPosition at)
      implements HasTextPosition {}

  /** Where a relation's rows come from. */
  public sealed interface Source {}

  /** A type, Self, READING, SCL, or a name from WITH. */
  public record Table(Identifier name) implements Source {}

  /**
   * A relation such as {@code HISTORY(Van, 1 day)}. Arguments are names, literals or parameters.
   */
  public record TableFunction(Identifier name, List<SyntaxNode> arguments) implements Source {}

  /**
   * A query in brackets, or the several of a UNION.
   *
   * @param deduplicated how many of the first branches lose their repeated rows
   */
  public record Subquery(List<SelectAst> branches, int deduplicated) implements Source {
    public Subquery(SelectAst only) {
      this(List.of(only), 0);
    }
  }

  /** One term of ORDER BY. */
  public record Order(SyntaxNode value, boolean descending, boolean nullsFirst) {}
}
