package dev.tendril.dpl.plan;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A typed expression whose names are resolved. */
public sealed interface Expr {
  Type type();

  /** A literal, with its unit worked in. */
  record Constant(@Nullable Object value, Type type) implements Expr {}

  /** The value at {@code index} of the arguments that {@link Plan#parameters} are bound to. */
  record Parameter(int index, String name, Type type) implements Expr {}

  /** The field at {@code slot} of {@link Relation#fields}, of one of {@link Plan#relations}. */
  record Column(int relation, int slot, Type type) implements Expr {}

  /** An operator or a scalar function. */
  record Call(Op op, List<Expr> arguments, Type type) implements Expr {
    public Expr argument(int index) {
      return arguments.get(index);
    }
  }

  /** The group's value of one of {@link Plan.Grouping#keys}. */
  record Key(int index, Type type) implements Expr {}

  /** The group's value of one of {@link Plan.Grouping#aggregates}. */
  record Aggregated(int index, Type type) implements Expr {}

  /** The value of one of {@link Plan#windows}. */
  record Windowed(int index, Type type) implements Expr {}

  /** Whether a subquery has a row. Only one-off plans have it. */
  record Exists(List<Plan.Join> from, List<Expr> where) implements Expr {
    @Override
    public Type type() {
      return Type.BOOLEAN;
    }
  }

  /** This expression and all inside it, short of what keys, aggregates and windows stand for. */
  default Stream<Expr> walk() {
    Stream<Expr> inside = Stream.empty();
    if (this instanceof Call call) {
      inside = call.arguments().stream();
    } else if (this instanceof Exists exists) {
      inside =
          Stream.concat(
              exists.from().stream().flatMap(join -> join.on().stream()), exists.where().stream());
    }
    return Stream.concat(Stream.of(this), inside.flatMap(Expr::walk));
  }

  default boolean uses(Op op) {
    return walk().anyMatch(each -> each instanceof Call call && call.op() == op);
  }

  /** Whether parameters alone decide the value. */
  default boolean fixed() {
    return walk()
        .allMatch(
            each ->
                each instanceof Constant
                    || each instanceof Parameter
                    || (each instanceof Call call && call.op() != Op.NOW));
  }
}
