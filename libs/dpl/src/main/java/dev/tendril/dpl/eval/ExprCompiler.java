package dev.tendril.dpl.eval;

import static dev.tendril.dpl.plan.ArithmeticRules.toOperand;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.model.ImageRegion;
import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Compiles an expression to a tree of lambdas, so that it is not interpreted for each row. */
final class ExprCompiler {
  private ExprCompiler() {}

  static ExprEvaluator compile(Expr expr) {
    DplType type = expr.type();
    if (expr instanceof Expr.Constant constant) {
      Object value = constant.value();
      return frame -> value;
    }
    if (expr instanceof Expr.Parameter parameter) {
      int index = parameter.index();
      return frame -> frame.arguments[index];
    }
    if (expr instanceof Expr.Column column) {
      int relation = column.relation();
      int slot = column.slot();
      // An untyped relation's field can hold any value, so convert it to the type needed here.
      return frame -> DplValueConverter.narrow(type, frame.rows[relation][slot]);
    }
    if (expr instanceof Expr.GroupKey key) {
      return frame -> frame.keys[key.index()];
    }
    if (expr instanceof Expr.Aggregated aggregated) {
      return frame -> frame.aggregates[aggregated.index()];
    }
    if (expr instanceof Expr.Windowed windowed) {
      return frame -> frame.windows[windowed.index()];
    }
    if (expr instanceof Expr.Call call) {
      List<ExprEvaluator> arguments = call.arguments().stream().map(ExprCompiler::compile).toList();
      return call(call.op(), type, arguments.toArray(ExprEvaluator[]::new));
    }
    throw new IllegalArgumentException("Only the SQL back end runs subqueries and OVER (...)");
  }

  private static ExprEvaluator call(DplOp op, DplType type, ExprEvaluator[] in) {
    return switch (op) {
      case AND -> LogicOperators.junction(in, false);
      case OR -> LogicOperators.junction(in, true);
      case NOT -> unary(in, Boolean.class, truth -> !truth);
      case EQUAL -> frame -> LogicOperators.equal(in[0].value(frame), in[1].value(frame));
      case UNEQUAL -> call(DplOp.NOT, type, new ExprEvaluator[] {call(DplOp.EQUAL, type, in)});
      case LESS -> LogicOperators.ordering(in[0], in[1], false);
      case AT_MOST -> LogicOperators.ordering(in[0], in[1], true);
      case GREATER -> LogicOperators.ordering(in[1], in[0], false);
      case AT_LEAST -> LogicOperators.ordering(in[1], in[0], true);
      case IS_NULL -> frame -> in[0].value(frame) == null;
      case BETWEEN -> LogicOperators.between(in[0], in[1], in[2]);
      case IN -> LogicOperators.inList(in);
      case CASE -> LogicOperators.searchedCase(in);
      case CASE_OF -> LogicOperators.simpleCase(in);
      case COALESCE -> LogicOperators.coalesce(in);
      case NULLIF -> LogicOperators.nullIf(in[0], in[1]);
      case LEAST -> LogicOperators.extreme(in, -1);
      case GREATEST -> LogicOperators.extreme(in, 1);
      case CAST -> unary(in, Object.class, value -> CastFunctions.cast(value, type));
      case NARROW -> frame -> DplValueConverter.narrow(type, in[0].value(frame));
      case MEMBER -> binary(in, Object.class, Object.class, JsonMembers::member);

      case ADD -> arithmetic(in, Double::sum);
      case SUBTRACT -> arithmetic(in, (a, b) -> a - b);
      case MULTIPLY -> arithmetic(in, (a, b) -> a * b);
      case DIVIDE -> arithmetic(in, (a, b) -> a / b);
      case MOD ->
          arithmetic(in, (a, b) -> a - b * (a / b < 0 ? Math.ceil(a / b) : Math.floor(a / b)));
      case POWER -> arithmetic(in, ExprCompiler::power);
      case NEGATE -> numeric(in, a -> -a);
      case ABS -> numeric(in, Math::abs);
      case SIGN -> numeric(in, Math::signum);
      case FLOOR -> numeric(in, Math::floor);
      case CEIL -> numeric(in, Math::ceil);
      case SQRT -> numeric(in, Math::sqrt);
      case EXP -> numeric(in, a -> a < 700 ? Math.exp(Math.max(a, -700)) : Double.NaN);
      case LN -> numeric(in, Math::log);
      case PI -> frame -> Math.PI;
      case SIN -> numeric(in, StrictMath::sin);
      case COS -> numeric(in, StrictMath::cos);
      case TAN -> numeric(in, StrictMath::tan);
      case ASIN -> numeric(in, StrictMath::asin);
      case ACOS -> numeric(in, StrictMath::acos);
      case ATAN -> numeric(in, StrictMath::atan);
      case ATAN2 -> arithmetic(in, StrictMath::atan2);
      case RADIANS -> numeric(in, Math::toRadians);
      case DEGREES -> numeric(in, Math::toDegrees);
      case ROUND -> binary(in, Double.class, Double.class, CastFunctions::round);

      case LIKE -> binary(in, String.class, String.class, TextFunctions::like);
      case CONCAT -> TextFunctions.concatenation(in);
      case LOWER ->
          unary(in, String.class, text -> TextFunctions.map(text, Character::toLowerCase));
      case UPPER ->
          unary(in, String.class, text -> TextFunctions.map(text, Character::toUpperCase));
      case TRIM -> unary(in, String.class, TextFunctions::trim);
      case LENGTH -> unary(in, String.class, text -> (double) TextFunctions.length(text));
      case SUBSTRING -> TextFunctions.substring(in);
      case REPLACE -> TextFunctions.replacement(in);

      case NOW -> frame -> frame.now;
      case SHIFT -> binary(in, Instant.class, Double.class, TimeFunctions::shift);
      case ELAPSED -> binary(in, Instant.class, Instant.class, TimeFunctions::elapsed);
      case BUCKET -> TimeFunctions.bucket(in);
      case BUCKET_MONTHS -> TimeFunctions.monthBucket(in);
      case YEAR -> TimeFunctions.part(in, ChronoField.YEAR);
      case MONTH -> TimeFunctions.part(in, ChronoField.MONTH_OF_YEAR);
      case DAY -> TimeFunctions.part(in, ChronoField.DAY_OF_MONTH);
      case WEEKDAY -> TimeFunctions.part(in, ChronoField.DAY_OF_WEEK);
      case HOUR -> TimeFunctions.part(in, ChronoField.HOUR_OF_DAY);
      case MINUTE -> TimeFunctions.part(in, ChronoField.MINUTE_OF_HOUR);

      case POINT -> binary(in, Double.class, Double.class, GeoFunctions::point);
      case LAT -> unary(in, Point.class, point -> point.lat() + 0.0);
      case LON -> unary(in, Point.class, point -> point.lon() + 0.0);
      case DIFF -> distance(in[0], in[1]);
      case DIFF_POLYGON -> binary(in, Point.class, Polygon.class, GeoFunctions::distance);
      case BEARING -> binary(in, Point.class, Point.class, GeoFunctions::bearing);
      case GEOHASH -> binary(in, Point.class, Double.class, GeoFunctions::geohash);
      case CROSSES ->
          frame ->
              in[0].value(frame) instanceof Point at
                      && !PositionAccuracy.isZero(at)
                      && in[1].value(frame) instanceof Polygon area
                  ? TrackSegment.of(in[2].value(frame), at).touches(area)
                  : null;
      case WITHIN -> binary(in, Point.class, Polygon.class, (point, area) -> area.contains(point));

      case MOTION ->
          binary(in, CameraFrameAnalyser.class, ImageRegion.class, CameraFrameAnalyser::motion);
      case OCCUPIED ->
          binary(in, CameraFrameAnalyser.class, ImageRegion.class, CameraFrameAnalyser::occupied);
    };
  }

  private static ExprEvaluator distance(ExprEvaluator from, ExprEvaluator to) {
    return frame ->
        from.value(frame) instanceof Point a && to.value(frame) instanceof Point b
            ? a.distanceTo(b)
            : null;
  }

  /** Like {@link Math#pow}, but NaN where the result would overflow or underflow. */
  private static double power(double base, double exponent) {
    boolean inRange = base == 0 || Math.abs(exponent * Math.log(Math.abs(base))) < 700;
    return inRange ? Math.pow(base, exponent) : Double.NaN;
  }

  private static ExprEvaluator arithmetic(ExprEvaluator[] in, DoubleBinaryOperator op) {
    return frame ->
        in[0].value(frame) instanceof Double a && in[1].value(frame) instanceof Double b
            ? finite(op.applyAsDouble(toOperand(a), toOperand(b)))
            : null;
  }

  private static ExprEvaluator numeric(ExprEvaluator[] in, DoubleUnaryOperator op) {
    return frame -> in[0].value(frame) instanceof Double a ? finite(op.applyAsDouble(a)) : null;
  }

  private static @Nullable Double finite(double number) {
    return Double.isFinite(number) ? number + 0.0 : null;
  }

  private static <A> ExprEvaluator unary(
      ExprEvaluator[] in, Class<A> type, UnaryFunction<A> function) {
    return frame -> {
      Object value = in[0].value(frame);
      return value == null ? null : function.apply(type.cast(value));
    };
  }

  private static <A, B> ExprEvaluator binary(
      ExprEvaluator[] in, Class<A> first, Class<B> second, BinaryFunction<A, B> function) {
    return frame -> {
      Object a = in[0].value(frame);
      Object b = in[1].value(frame);
      return a == null || b == null ? null : function.apply(first.cast(a), second.cast(b));
    };
  }

  private interface UnaryFunction<A> {
    @Nullable Object apply(A a);
  }

  private interface BinaryFunction<A, B> {
    @Nullable Object apply(A a, B b);
  }
}
