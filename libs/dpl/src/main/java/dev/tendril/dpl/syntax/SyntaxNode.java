package dev.tendril.dpl.syntax;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression in a query's syntax tree, before names and types are resolved. */
public sealed interface SyntaxNode extends HasTextPosition {

  /** A number, quantity, text, truth value or NULL. A {@code speed} has the type of a number. */
  record Literal(@Nullable Object value, DplType type, boolean speed, TextPosition at)
      implements SyntaxNode {
    public Literal(@Nullable Object value, DplType type, TextPosition at) {
      this(value, type, false, at);
    }
  }

  /** A count of calendar months, written {@code 3 months} or {@code 1 year}. */
  record Months(double count, TextPosition at) implements SyntaxNode {}

  /** A parameter reference, written {@code :name}. */
  record Parameter(String name, TextPosition at) implements SyntaxNode {}

  /** A column, written {@code name} or {@code alias.name}, or a member as {@code column.name}. */
  record Name(@Nullable Identifier qualifier, Identifier name, TextPosition at)
      implements SyntaxNode {}

  /** An operator, or a construct with its own syntax such as CASE. */
  record Operator(DplOp op, List<SyntaxNode> operands, TextPosition at) implements SyntaxNode {}

  /** A member of JSON, written {@code value.key} if {@code dotted}, else {@code value[key]}. */
  record Member(SyntaxNode value, SyntaxNode key, boolean dotted, TextPosition at)
      implements SyntaxNode {}

  /**
   * A function or an aggregate.
   *
   * @param star is for {@code COUNT(*)}
   * @param order the ORDER BY inside the brackets
   */
  record Call(
      Identifier function,
      List<SyntaxNode> arguments,
      boolean star,
      boolean distinct,
      List<SelectAst.Order> order,
      @Nullable SyntaxNode filter,
      boolean ignoreNulls,
      @Nullable WindowAst over,
      TextPosition at)
      implements SyntaxNode {}

  record Cast(SyntaxNode value, Identifier type, TextPosition at) implements SyntaxNode {}

  /** A subquery used as a value. */
  record Scalar(SelectAst select, TextPosition at) implements SyntaxNode {}

  record InQuery(SyntaxNode value, SelectAst select, TextPosition at) implements SyntaxNode {}

  record Exists(SelectAst select, TextPosition at) implements SyntaxNode {}
}
