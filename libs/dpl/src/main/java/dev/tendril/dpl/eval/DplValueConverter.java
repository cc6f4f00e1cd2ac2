package dev.tendril.dpl.eval;

import dev.tendril.dpl.plan.ArithmeticRules;
import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ImageRegion;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import dev.tendril.model.StoredPolygonReader;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts and compares values between stored items, expression types and JSON results. */
public final class DplValueConverter {
  private static final double LARGEST_EXACT = 0x1p53;

  private DplValueConverter() {}

  /** Builds a row of the relation's fields from one subject's state or one reading. */
  public static @Nullable Object[] row(
      PlanRelation relation, String id, Instant time, ItemValues items, boolean stale) {
    List<PlanRelation.Field> fields = relation.fields();
    @Nullable Object[] row = new Object[fields.size()];
    for (int slot = 0; slot < row.length; slot++) {
      PlanRelation.Field field = fields.get(slot);
      row[slot] =
          switch (field.origin()) {
            case ID -> id;
            case TIME -> time;
            case STALE -> stale;
            case PREVIOUS -> null;
            case ITEM -> narrow(field.type(), items.get(field.name()));
            case SOURCE, OUTPUT -> throw new IllegalArgumentException("Only SQL reads " + field);
          };
    }
    return row;
  }

  /** Converts the value to the type; null if it does not fit, such as "off" in a number item. */
  public static @Nullable Object narrow(DplType type, @Nullable Object value) {
    return switch (type) {
      case NUMBER, DISTANCE, DURATION ->
          value instanceof Number number
              ? number(number)
              : value instanceof String text ? CastFunctions.parse(text) : null;
      case TEXT -> value instanceof String ? value : null;
      case BOOLEAN -> value instanceof Boolean ? value : null;
      case TIME ->
          value instanceof String text
              ? DplTimeRules.parse(text)
              : value instanceof Instant ? value : null;
      case POINT -> value instanceof Point ? value : null;
      case POLYGON ->
          value == null || value instanceof Polygon ? value : StoredPolygonReader.read(value);
      case ZONE -> value instanceof ZoneId ? value : null;
      case REGION -> value == null || value instanceof ImageRegion ? value : region(value);
      case FRAME -> value instanceof CameraFrameAnalyser ? value : null;
      case ANY -> value instanceof Number number ? number(number) : value;
      case JSON -> value;
    };
  }

  /** Converts to the form used in results and items: whole numbers as longs, and times as text. */
  public static @Nullable Object json(@Nullable Object value) {
    if (value instanceof Double x && x == Math.rint(x) && Math.abs(x) <= LARGEST_EXACT) {
      return x.longValue();
    }
    return value instanceof Instant time ? time.toString() : value;
  }

  /** Compares two values of the same sortable type. Text compares by code point, in any locale. */
  public static int compare(Object a, Object b) {
    if (a instanceof Double x) {
      double y = (Double) b;
      return x < y ? -1 : x > y ? 1 : 0;
    }
    if (a instanceof String x) {
      return NameRules.compare(x, (String) b);
    }
    return a instanceof Instant x ? x.compareTo((Instant) b) : ((Boolean) a).compareTo((Boolean) b);
  }

  /** The result of SUM, given the exact decimal total of one or more values. */
  public static @Nullable Double sum(BigDecimal total) {
    double sum = total.doubleValue();
    return Math.abs(sum) < ArithmeticRules.HUGE ? ArithmeticRules.flushTiny(sum) : null;
  }

  /** The result of AVG, given the exact decimal total and the count of the values. */
  public static @Nullable Double average(BigDecimal total, long count) {
    Double sum = sum(total);
    return sum == null ? null : sum / count;
  }

  private static @Nullable ImageRegion region(Object item) {
    try {
      return ImageRegion.of(item);
    } catch (BadInputException odd) {
      return null;
    }
  }

  /** Converts to a double, turning -0.0 into 0.0 so that GROUP BY puts both in one group. */
  private static Double number(Number number) {
    return number instanceof Double same && same != 0
        ? same
        : Double.valueOf(number.doubleValue() + 0.0);
  }
}
