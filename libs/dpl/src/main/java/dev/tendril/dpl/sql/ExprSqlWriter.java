package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.ArithmeticRules;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes expressions as SQL that cannot raise an error for any row. Logic, comparisons and common
 * arithmetic are plain SQL. Any other call goes, with all that is inside it, to the in-memory
 * engine.
 */
final class ExprSqlWriter {
  /** The most terms of an operand that is written repeatedly; else nesting would multiply it. */
  private static final int SMALL = 5;

  private final QueryPlan plan;
  private final ConstantFolder constants;
  private final SqlParameters bindings;
  private final SqlJavaCallbacks engine;
  private final BiFunction<Expr, ExprSqlWriter, List<String>> subqueries;
  private final Function<Expr.Column, TableScanSql.@Nullable Rows> scans;

  /** The columns of values that an inner SELECT has computed, such as keys and aggregates. */
  private final Map<Expr, List<String>> computed = new HashMap<>();

  /**
   * Makes a writer for expressions that read rows.
   *
   * @param subqueries gives the SQL of a subquery's columns, given the writer of the query around
   *     it
   * @param scans gives null for a column that is not read straight from the lifelog
   */
  ExprSqlWriter(
      QueryPlan plan,
      ConstantFolder constants,
      SqlParameters bindings,
      SqlJavaCallbacks engine,
      BiFunction<Expr, ExprSqlWriter, List<String>> subqueries,
      Function<Expr.Column, TableScanSql.@Nullable Rows> scans) {
    this.plan = plan;
    this.constants = constants;
    this.bindings = bindings;
    this.engine = engine;
    this.subqueries = subqueries;
    this.scans = scans;
  }

  /** A writer for expressions that read only the rows of one scan. */
  ExprSqlWriter over(TableScanSql.Rows rows) {
    return new ExprSqlWriter(plan, constants, bindings, engine, subqueries, column -> rows);
  }

  /** A writer that reads these values from the given columns. */
  ExprSqlWriter reading(Map<Expr, List<String>> columns) {
    ExprSqlWriter writer = new ExprSqlWriter(plan, constants, bindings, engine, subqueries, scans);
    writer.computed.putAll(computed);
    writer.computed.putAll(columns);
    return writer;
  }

  /** The value of a number that reads no row; NaN if it is NULL. */
  double fixedNumber(Expr number) {
    return constant(constants.fold(number)) instanceof Double value ? value : Double.NaN;
  }

  /** The SQL of a value that is not a point. */
  String of(Expr expr) {
    return write(constants.fold(expr));
  }

  /** The SQL of each column that holds the value: two for a point, and else one. */
  List<String> columns(Expr expr) {
    if (expr.isSubquery() && expr.type() != DplType.ANY) {
      return leaf(expr);
    }
    return expr.type() == DplType.POINT
        ? List.of(coordinate(DplOp.LAT, expr), coordinate(DplOp.LON, expr))
        : List.of(of(expr));
  }

  /** Like {@link #columns}, in a form that is the same for equal values, as grouping needs. */
  List<String> comparable(Expr expr) {
    return expr.type() == DplType.JSON
        ? List.of(engine.sql(of(expr), DplType.JSON, DplType.JSON, CanonicalJson::of))
        : columns(expr);
  }

  /** The integers that store a number, or a coordinate of a point, if it is read from such. */
  Optional<ScaledColumn> scaled(Expr expr) {
    if (expr instanceof Expr.Call call
        && (call.op() == DplOp.LAT || call.op() == DplOp.LON)
        && call.argument(0) instanceof Expr.Column point) {
      return scanOf(point).flatMap(rows -> rows.scaled(point, call.op() == DplOp.LAT ? 0 : 1));
    }
    return expr instanceof Expr.Column column && column.type() != DplType.POINT
        ? scanOf(column).flatMap(rows -> rows.scaled(column, 0))
        : Optional.empty();
  }

  /** Like {@link #scaled}, for a sum, which also adds results of DIFF as integers. */
  Optional<ScaledColumn> summand(Expr expr) {
    return DistanceSumSql.matches(expr, plan)
        ? Optional.of(DistanceSumSql.inNanometres(of(expr)))
        : scaled(expr);
  }

  private Optional<TableScanSql.Rows> scanOf(Expr.Column column) {
    return computed.containsKey(column)
        ? Optional.empty()
        : Optional.ofNullable(scans.apply(column));
  }

  /** Empty unless this is a BUCKET of the rows' own time, which they all suit. */
  Optional<NumberedBucket> numberedBucket(Expr expr) {
    if (constants.fold(expr) instanceof Expr.Call call
        && call.op() == DplOp.BUCKET
        && call.argument(0) instanceof Expr.Column time) {
      long width = utcBucketWidth(call);
      if (width > 0
          && scanOf(time).filter(rows -> rows.suitsNumberedBuckets(time, width)).isPresent()) {
        return Optional.of(new NumberedBucket(write(time), width, bindings));
      }
    }
    return Optional.empty();
  }

  private String coordinate(DplOp which, Expr point) {
    return of(new Expr.Call(which, List.of(point), DplType.NUMBER));
  }

  private String write(Expr expr) {
    if (expr instanceof Expr.Constant constant) {
      return bindings.value(constant);
    }
    if (expr instanceof Expr.Call call) {
      return isPlain(call) ? plain(call) : engine.sql(call, this::columns);
    }
    return leaf(expr).get(0);
  }

  /** The columns of a value that is neither a constant nor a call. */
  private List<String> leaf(Expr expr) {
    List<String> known = computed.get(expr);
    if (known != null) {
      return known;
    }
    if (expr instanceof Expr.Column column) {
      return SqlValueFormat.columns(
          "r%d.c%d".formatted(column.relation(), column.slot()), expr.type());
    }
    if (expr.isSubquery()) {
      return subqueries.apply(expr, this);
    }
    int index = ((Expr.Windowed) expr).index();
    QueryPlan.Window window = plan.windows().get(index);
    String name = "r%d.w%d".formatted(window.relation(), index);
    boolean counts = window.aggregate().fold() == AggregateCall.AggregateOp.COUNT;
    return List.of(counts ? "COALESCE(%s, 0)".formatted(name) : name);
  }

  private static boolean isPlain(Expr.Call call) {
    List<Expr> in = call.arguments();
    boolean points = in.stream().anyMatch(each -> each.type() == DplType.POINT);
    return switch (call.op()) {
      case AND, OR, NOT, IS_NULL, NEGATE, ABS, FLOOR, CEIL, ELAPSED -> true;
      case NARROW -> call.type().numeric() && in.get(0).type().numeric();
      case EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST, CASE, COALESCE, LEAST, GREATEST ->
          !points;
      // DuckDB itself copies the operands of the first four.
      case BETWEEN, IN, CASE_OF, NULLIF, ADD, SUBTRACT, MULTIPLY, DIVIDE, SQRT ->
          !points && in.stream().allMatch(ExprSqlWriter::isSmall);
      case BUCKET -> isSmall(in.get(0)) && utcBucketWidth(call) > 0;
      case LAT, LON, DIFF ->
          in.stream().noneMatch(each -> each instanceof Expr.Call || each.isSubquery());
      default -> false;
    };
  }

  private static boolean isSmall(Expr operand) {
    return terms(operand) <= SMALL;
  }

  private static int terms(Expr expr) {
    if (expr instanceof Expr.Call call) {
      return 1 + call.arguments().stream().mapToInt(ExprSqlWriter::terms).sum();
    }
    return expr.isSubquery() ? SMALL + 1 : 1;
  }

  /** The width in microseconds; 0 if it is out of range or the bucket has another zone. */
  private static long utcBucketWidth(Expr.Call bucket) {
    boolean utc =
        bucket.arguments().size() == 2
            || bucket.argument(2).equals(new Expr.Constant(ZoneId.of("UTC"), DplType.ZONE));
    return utc
            && constant(bucket.argument(1)) instanceof Double seconds
            && seconds >= 1e-6
            && seconds < DplTimeRules.LONGEST
        ? DplTimeRules.micros(seconds)
        : 0;
  }

  private String plain(Expr.Call call) {
    DplOp op = call.op();
    List<Expr> in = call.arguments();
    Expr first = in.get(0);
    List<Expr> rest = in.subList(1, in.size());
    return switch (op) {
      case AND, OR, UNEQUAL -> infix(call);
      case EQUAL, LESS, AT_MOST, GREATER, AT_LEAST ->
          scaledComparison(op, first, in.get(1))
              .or(() -> scaledComparison(mirrored(op), in.get(1), first))
              .orElseGet(() -> infix(call));
      case NOT -> "(NOT %s)".formatted(write(first));
      case NEGATE -> "(- %s)".formatted(write(first));
      case NARROW -> write(first);
      case ELAPSED -> "((%s - %s) / 1e6::DOUBLE)".formatted(write(first), write(in.get(1)));
      case IS_NULL -> "(%s IS NULL)".formatted(columns(first).get(0));
      case BETWEEN -> between(first, in.get(1), in.get(2));
      case IN -> "(%s IN (%s))".formatted(write(first), joined(", ", rest));
      case CASE -> choice("", in);
      case CASE_OF -> choice(" " + write(first), rest);
      case ADD, SUBTRACT, MULTIPLY, DIVIDE ->
          ArithmeticSql.of(op, operand(first), operand(in.get(1)));
      case SQRT -> ArithmeticSql.squareRoot(write(first));
      case BUCKET ->
          numberedBucket(call)
              .map(bucket -> bucket.start(bucket.number()))
              .orElseGet(() -> ArithmeticSql.bucket(write(first), utcBucketWidth(call), bindings));
      case LAT -> leaf(first).get(0);
      case LON -> leaf(first).get(1);
      case DIFF -> GeometrySql.distance(columns(first), columns(in.get(1)));
      default -> "%s(%s)".formatted(op, joined(", ", in));
    };
  }

  /** Compares a column with a constant through the integers that store it, if it has them. */
  private Optional<String> scaledComparison(DplOp op, Expr value, Expr other) {
    return constant(other) instanceof Double bound
        ? scaled(value).map(column -> column.compare(op, bound, bindings))
        : Optional.empty();
  }

  /** The comparison that means the same when its operands change places. */
  private static DplOp mirrored(DplOp op) {
    return switch (op) {
      case LESS -> DplOp.GREATER;
      case AT_MOST -> DplOp.AT_LEAST;
      case GREATER -> DplOp.LESS;
      case AT_LEAST -> DplOp.AT_MOST;
      default -> op;
    };
  }

  private String between(Expr value, Expr low, Expr high) {
    ScaledColumn column = scaled(value).orElse(null);
    if (column != null
        && constant(low) instanceof Double least
        && constant(high) instanceof Double most) {
      return column.between(least, most, bindings);
    }
    return "(%s BETWEEN %s AND %s)".formatted(write(value), write(low), write(high));
  }

  private static @Nullable Object constant(Expr expr) {
    return expr instanceof Expr.Constant constant ? constant.value() : null;
  }

  private String operand(Expr number) {
    boolean moderate =
        scaled(number).isPresent()
            || (constant(number) instanceof Double value
                && ArithmeticRules.toOperand(value) == value);
    return moderate ? write(number) : ArithmeticSql.toOperand(write(number));
  }

  private String infix(Expr.Call call) {
    return "(" + joined(" " + call.op() + " ", call.arguments()) + ")";
  }

  private String joined(String separator, List<Expr> operands) {
    return String.join(separator, operands.stream().map(this::write).toList());
  }

  private String choice(String operand, List<Expr> branches) {
    StringBuilder sql = new StringBuilder("CASE" + operand);
    for (int i = 0; i < branches.size() - 1; i += 2) {
      sql.append(" WHEN ").append(joined(" THEN ", branches.subList(i, i + 2)));
    }
    return "(%s ELSE %s END)".formatted(sql, write(branches.get(branches.size() - 1)));
  }
}
