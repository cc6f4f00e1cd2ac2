package dev.tendril.dpl.syntax;

import dev.tendril.dpl.plan.Op;
import dev.tendril.dpl.plan.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression as written. */
public sealed interface Node {
  Place at();

  /** A number, quantity, text, truth value or NULL. */
  record Literal(@Nullable Object value, Type type, Place at) implements Node {}

  /** {@code :name}. */
  record Parameter(String name, Place at) implements Node {}

  /** {@code name} or {@code qualifier.name}. */
  record Name(@Nullable Word qualifier, Word name, Place at) implements Node {}

  /** Anything with syntax of its own, from {@code +} to CASE. */
  record Operator(Op op, List<Node> operands, Place at) implements Node {}

  /** A function or an aggregate; {@code star} is for {@code COUNT(*)}. */
  record Call(
      Word function,
      List<Node> arguments,
      boolean star,
      boolean distinct,
      @Nullable Node over,
      Place at)
      implements Node {}

  /** {@code CAST(value AS type)}. */
  record Cast(Node value, Word type, Place at) implements Node {}

  /** {@code EXISTS (select)}. */
  record Exists(Select select, Place at) implements Node {}
}
