package dev.tendril.dpl.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A typed expression whose names are resolved. */
public sealed interface Expr {
  DplType type();

  /** A literal. Distances are converted to metres, and durations to seconds. */
  record Constant(@Nullable Object value, DplType type) implements Expr {}

  /** A query parameter; {@code index} is its position in the array of bound values. */
  record Parameter(int index, String name, DplType type) implements Expr {}

  /** A field reference: indexes into {@link QueryPlan#relations} and that relation's fields. */
  record Column(int relation, int slot, DplType type) implements Expr {}

  /** An operator or a scalar function. */
  record Call(DplOp op, List<Expr> arguments, DplType type) implements Expr {
    public Expr argument(int index) {
      return arguments.get(index);
    }

    public Call mapArguments(UnaryOperator<Expr> change) {
      return new Call(op, arguments.stream().map(change).toList(), type);
    }
  }

  /** The current group's value of the GROUP BY key at {@code index}. */
  record GroupKey(int index, DplType type) implements Expr {}

  /** The current group's value of the aggregate at {@code index}. */
  record Aggregated(int index, DplType type) implements Expr {}

  /** The value of the window aggregate at {@code index} of {@link QueryPlan#windows}. */
  record Windowed(int index, DplType type) implements Expr {}

  /** A function with {@code OVER (...)}, which is computed after grouping. */
  record Analytic(AnalyticFunction function, AnalyticWindow window) implements Expr {
    @Override
    public DplType type() {
      return function.type();
    }
  }

  /**
   * A test or a value that is taken from all the rows of a subquery's relation.
   *
   * @param arguments for VALUE the value; for IN the tested value and then the member
   * @param outerValues as in {@link SubqueryRows}
   */
  record Subquery(Use use, int relation, List<Expr> arguments, List<Expr> outerValues)
      implements Expr {
    public enum Use {
      EXISTS,
      IN,
      VALUE
    }

    @Override
    public DplType type() {
      return use == Use.VALUE ? arguments.get(0).type() : DplType.BOOLEAN;
    }
  }

  /** An EXISTS of only FROM and WHERE, with no subquery in FROM. Others are a {@link Subquery}. */
  record Exists(List<QueryPlan.Join> from, List<Expr> where) implements Expr {
    @Override
    public DplType type() {
      return DplType.BOOLEAN;
    }
  }

  /**
   * This expression and its subexpressions, but not those of keys, aggregates or sliding windows.
   */
  default Stream<Expr> walk() {
    Stream<Expr> inside = Stream.empty();
    if (this instanceof Call call) {
      inside = call.arguments().stream();
    } else if (this instanceof Exists exists) {
      Stream<Expr> on = exists.from().stream().flatMap(join -> join.on().stream());
      inside = Stream.concat(on, exists.where().stream());
    } else if (this instanceof Subquery subquery) {
      inside = Stream.concat(subquery.arguments().stream(), subquery.outerValues().stream());
    } else if (this instanceof Analytic analytic) {
      inside = Stream.concat(analytic.function().inputs(), analytic.window().keys());
    }
    return Stream.concat(Stream.of(this), inside.flatMap(Expr::walk));
  }

  default Stream<Column> columns() {
    return walk().filter(Column.class::isInstance).map(Column.class::cast);
  }

  default boolean contains(Class<? extends Expr> kind) {
    return walk().anyMatch(kind::isInstance);
  }

  default boolean isSubquery() {
    return this instanceof Exists || this instanceof Subquery;
  }

  default boolean uses(DplOp op) {
    return walk().anyMatch(each -> each instanceof Call call && call.op() == op);
  }

  /** Whether the value depends only on constants and parameters. */
  default boolean fixed() {
    if (this instanceof Call call) {
      return call.op() != DplOp.NOW && call.arguments().stream().allMatch(Expr::fixed);
    }
    return this instanceof Constant || this instanceof Parameter;
  }
}
