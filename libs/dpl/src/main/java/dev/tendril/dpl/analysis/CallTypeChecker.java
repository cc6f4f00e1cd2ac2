package dev.tendril.dpl.analysis;

import static dev.tendril.dpl.plan.DplType.BOOLEAN;
import static dev.tendril.dpl.plan.DplType.DISTANCE;
import static dev.tendril.dpl.plan.DplType.DURATION;
import static dev.tendril.dpl.plan.DplType.NUMBER;
import static dev.tendril.dpl.plan.DplType.TEXT;
import static dev.tendril.dpl.plan.DplType.TIME;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.syntax.TextPosition;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks the argument types of each operator and function call, and infers its result type. */
record CallTypeChecker(
    TypeCoercions coercions, DplOp op, List<ExprWithPosition> arguments, TextPosition at) {
  Expr check() {
    return switch (op) {
      case AND, OR, NOT -> call(BOOLEAN, all(BOOLEAN));
      case EQUAL, UNEQUAL, IN -> equality();
      case LESS, AT_MOST, GREATER, AT_LEAST, BETWEEN ->
          call(BOOLEAN, all(comparable(arguments, true)));
      case IS_NULL -> call(BOOLEAN, List.of(arguments.get(0).expr()));
      case LIKE -> fixed(BOOLEAN, 2, TEXT, TEXT);
      case CASE, CASE_OF -> choice();
      case COALESCE -> sameTypeCall(1, Integer.MAX_VALUE, coercions.commonResult(arguments));
      case NULLIF -> sameTypeCall(2, 2, comparable(arguments, false));
      case LEAST, GREATEST -> sameTypeCall(1, Integer.MAX_VALUE, comparable(arguments, true));
      case ADD, SUBTRACT -> sum();
      case MULTIPLY, DIVIDE -> product();
      case MOD -> sameTypeCall(2, 2, quantity());
      case NEGATE, ABS, FLOOR, CEIL -> sameTypeCall(1, 1, quantity());
      case SIGN -> call(NUMBER, sameTypeCall(1, 1, quantity()).arguments());
      case ROUND -> round();
      case PI -> numberCall(0);
      case SQRT, EXP, LN, SIN, COS, TAN, ASIN, ACOS, ATAN, RADIANS, DEGREES -> numberCall(1);
      case POWER, ATAN2 -> numberCall(2);
      case MEMBER -> member();
      case CONCAT -> call(TEXT, arguments.stream().map(coercions::text).toList());
      case LOWER, UPPER, TRIM -> fixed(TEXT, 1, TEXT);
      case LENGTH -> fixed(NUMBER, 1, TEXT);
      case SUBSTRING -> fixed(TEXT, 2, TEXT, NUMBER, NUMBER);
      case REPLACE -> fixed(TEXT, 3, TEXT, TEXT, TEXT);
      case NOW -> fixed(TIME, 0);
      case BUCKET -> bucket();
      case BUCKET_MONTHS -> monthBucket();
      case YEAR, MONTH, DAY, WEEKDAY, HOUR, MINUTE -> fixed(NUMBER, 1, TIME, DplType.ZONE);
      case POINT -> fixed(DplType.POINT, 2, NUMBER, NUMBER);
      case LAT, LON -> fixed(NUMBER, 1, DplType.POINT);
      case DIFF -> fixed(DISTANCE, 2, DplType.POINT, DplType.POINT);
      case DIFF_POLYGON -> fixed(DISTANCE, 2, DplType.POINT, DplType.POLYGON);
      case BEARING -> fixed(NUMBER, 2, DplType.POINT, DplType.POINT);
      case GEOHASH -> geohash();
      case WITHIN, CROSSES -> fixed(BOOLEAN, 2, DplType.POINT, DplType.POLYGON);
      case MOTION, OCCUPIED -> fixed(BOOLEAN, 2, DplType.FRAME, DplType.REGION);
      case CAST, NARROW, SHIFT, ELAPSED ->
          throw new IllegalArgumentException(op + " is never written");
    };
  }

  /** Checks =, != and IN. Items stored as both numbers and text are compared as text. */
  private Expr equality() {
    return arguments.stream().allMatch(coercions::mixesNumbersOrText)
        ? call(BOOLEAN, arguments.stream().map(coercions::text).toList())
        : call(BOOLEAN, all(comparable(arguments, false)));
  }

  private Expr choice() {
    int first = op == DplOp.CASE_OF ? 1 : 0;
    int last = arguments.size() - 1;
    IntPredicate isResult = i -> i == last || (i >= first && (i - first) % 2 == 1);
    DplType result = coercions.commonResult(pick(isResult));
    DplType test = op == DplOp.CASE ? BOOLEAN : comparable(pick(isResult.negate()), false);
    return call(result, coerced(i -> isResult.test(i) ? result : test, "WHEN"));
  }

  private Expr sum() {
    ExprWithPosition left = arguments.get(0);
    ExprWithPosition right = arguments.get(1);
    if (op == DplOp.SUBTRACT
        && (right.type() == TIME || (left.type() == TIME && right.type() == TEXT))) {
      return new Expr.Call(DplOp.ELAPSED, all(TIME), DURATION);
    }
    if (left.type() == TIME && op == DplOp.SUBTRACT) {
      refuseUnknown(right);
    }
    if (right.type() == DURATION) {
      refuseUnknown(left);
    }
    if (left.type() != TIME && right.type() != TIME) {
      return sameTypeCall(2, 2, quantity());
    }
    ExprWithPosition time = left.type() == TIME ? left : right;
    Expr duration = coercions.to(DURATION, left.type() == TIME ? right : left, "Moving a time");
    Expr signed =
        op == DplOp.ADD ? duration : new Expr.Call(DplOp.NEGATE, List.of(duration), DURATION);
    return new Expr.Call(DplOp.SHIFT, List.of(time.expr(), signed), TIME);
  }

  /** Scaling by a number keeps the unit. Other products are numbers, in metres and seconds. */
  private Expr product() {
    Expr left = coercions.numeric(arguments.get(0), name());
    Expr right = coercions.numeric(arguments.get(1), name());
    boolean scalesRight = left.type() == NUMBER && op == DplOp.MULTIPLY;
    DplType type = right.type() == NUMBER ? left.type() : scalesRight ? right.type() : NUMBER;
    return call(type, List.of(left, right));
  }

  /** Refuses a value of unknown type: a wrong guess of time or duration would always give NULL. */
  private static void refuseUnknown(ExprWithPosition value) {
    boolean member = value.type() == DplType.JSON && value.expr().uses(DplOp.MEMBER);
    if (member || (value.type() == DplType.ANY && value.expr() instanceof Expr.Column)) {
      throw value.error("This item could be a time or a duration. Say which with CAST.");
    }
  }

  private Expr round() {
    count(1, 2);
    Expr value = coercions.numeric(arguments.get(0), name());
    Expr digits = arguments.size() == 1 ? new Expr.Constant(0.0, NUMBER) : arguments.get(1).expr();
    if (!(digits instanceof Expr.Constant constant
        && constant.value() instanceof Double places
        && places == Math.rint(places)
        && Math.abs(places) <= 15)) {
      throw arguments.get(1).error("ROUND takes its digits as a whole number from -15 to 15.");
    }
    return call(value.type(), List.of(value, digits));
  }

  private Expr bucket() {
    Expr.Call call = fixed(TIME, 2, TIME, DURATION, DplType.ZONE);
    Expr width = call.argument(1);
    if (!width.fixed()
        || (width instanceof Expr.Constant constant
            && !(constant.value() instanceof Double seconds && seconds > 0))) {
      throw arguments.get(1).error("BUCKET needs a fixed duration above zero, such as 1 hour.");
    }
    return call;
  }

  private Expr monthBucket() {
    Expr.Call call = fixed(TIME, 2, TIME, NUMBER, DplType.ZONE);
    requireWhole(1, 1_200, "BUCKET needs a whole number of months, up to 100 years.");
    return call;
  }

  private Expr geohash() {
    Expr.Call call = fixed(TEXT, 1, DplType.POINT, NUMBER);
    if (arguments.size() == 1) {
      return call(TEXT, List.of(call.argument(0), new Expr.Constant(9.0, NUMBER)));
    }
    requireWhole(1, 12, "GEOHASH needs a length from 1 to 12.");
    return call;
  }

  /** Refuses a literal argument that is not a whole number from 1 to {@code most}. */
  private void requireWhole(int index, int most, String message) {
    if (arguments.get(index).expr() instanceof Expr.Constant constant
        && constant.value() instanceof Double number
        && (number < 1 || number > most || number != Math.rint(number))) {
      throw arguments.get(index).error(message);
    }
  }

  private Expr member() {
    ExprWithPosition value = arguments.get(0);
    ExprWithPosition key = arguments.get(1);
    if (value.type() == DplType.POINT && key.expr() instanceof Expr.Constant constant) {
      for (DplOp part : List.of(DplOp.LAT, DplOp.LON)) {
        if (part.name().equalsIgnoreCase(String.valueOf(constant.value()))) {
          return new Expr.Call(part, List.of(value.expr()), NUMBER);
        }
      }
    }
    if (value.type() != DplType.JSON && value.type() != DplType.ANY) {
      String advice = value.type() == DplType.POINT ? " A point has lat and lon." : "";
      throw at.error(
          "Only JSON has members, but this is %s.%s".formatted(value.type().description(), advice));
    }
    Expr name = coercions.to(key.type() == NUMBER ? NUMBER : TEXT, key, "A member's name");
    return call(DplType.JSON, List.of(value.expr(), name));
  }

  private Expr numberCall(int count) {
    count(count, count);
    return call(NUMBER, arguments.stream().map(each -> coercions.numeric(each, name())).toList());
  }

  private DplType quantity() {
    Stream<ExprWithPosition> numbers =
        arguments.stream()
            .map(each -> new ExprWithPosition(coercions.numeric(each, name()), each.at()));
    return coercions.common(numbers.toList(), "mix");
  }

  private DplType comparable(List<ExprWithPosition> values, boolean ordering) {
    DplType type = coercions.common(values, "compare");
    if (!type.ordered() && (ordering || type != DplType.POINT)) {
      String advice = type == DplType.POINT ? " Use DIFF, LAT or LON." : "";
      throw at.error("%s cannot compare %s.%s".formatted(name(), type.description(), advice));
    }
    return type;
  }

  private Expr.Call sameTypeCall(int least, int most, DplType type) {
    count(least, most);
    return call(type, all(type));
  }

  private Expr.Call fixed(DplType result, int least, DplType... types) {
    count(least, types.length);
    return call(result, coerced(i -> types[i], name()));
  }

  private void count(int least, int most) {
    if (arguments.size() < least || arguments.size() > most) {
      String range = most == Integer.MAX_VALUE ? least + " or more" : least + " or " + most;
      String wanted = least == most ? "" + least : range;
      String noun = most == 1 ? "argument" : "arguments";
      throw at.error("%s takes %s %s, not %d.".formatted(name(), wanted, noun, arguments.size()));
    }
  }

  private List<ExprWithPosition> pick(IntPredicate places) {
    return IntStream.range(0, arguments.size()).filter(places).mapToObj(arguments::get).toList();
  }

  private List<Expr> all(DplType type) {
    return coerced(i -> type, name());
  }

  private List<Expr> coerced(IntFunction<DplType> typeAt, String what) {
    return IntStream.range(0, arguments.size())
        .mapToObj(i -> coercions.to(typeAt.apply(i), arguments.get(i), what))
        .toList();
  }

  private Expr.Call call(DplType type, List<Expr> checked) {
    if (type.argumentOnly()) {
      throw at.error("%s cannot give %s.".formatted(name(), type.description()));
    }
    return new Expr.Call(op, checked, type);
  }

  private String name() {
    String name =
        switch (op) {
          case NEGATE -> "-";
          case CASE_OF -> "CASE";
          case BUCKET_MONTHS -> "BUCKET";
          case DIFF_POLYGON -> "DIFF";
          default -> op.toString();
        };
    return Character.isLetter(name.charAt(0)) ? name : "'" + name + "'";
  }
}
