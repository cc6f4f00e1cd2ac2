package dev.tendril.dpl.eval;

import dev.tendril.model.Point;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Comparisons, AND, OR and CASE in SQL's three-valued logic. Mismatched types compare as NULL. */
final class LogicOperators {
  private LogicOperators() {}

  /** AND if {@code decisive} is false, OR if it is true: that operand value ends the evaluation. */
  static ExprEvaluator junction(ExprEvaluator[] in, boolean decisive) {
    return frame -> {
      boolean unknown = false;
      for (ExprEvaluator each : in) {
        if (!(each.value(frame) instanceof Boolean truth)) {
          unknown = true;
        } else if (truth == decisive) {
          return decisive;
        }
      }
      return unknown ? null : !decisive;
    };
  }

  static @Nullable Boolean equal(@Nullable Object a, @Nullable Object b) {
    if (a instanceof Point p && b instanceof Point q) {
      return p.lat() == q.lat() && p.lon() == q.lon();
    }
    return (a != null && b != null && comparable(a, b))
        ? DplValueConverter.compare(a, b) == 0
        : null;
  }

  static ExprEvaluator ordering(ExprEvaluator low, ExprEvaluator high, boolean orEqual) {
    return frame -> below(low.value(frame), high.value(frame), orEqual);
  }

  static ExprEvaluator between(ExprEvaluator tested, ExprEvaluator low, ExprEvaluator high) {
    return frame -> {
      Object value = tested.value(frame);
      Boolean above = below(low.value(frame), value, true);
      Boolean under = below(value, high.value(frame), true);
      if (Objects.equals(above, false) || Objects.equals(under, false)) {
        return false;
      }
      return above == null ? null : under;
    };
  }

  static ExprEvaluator inList(ExprEvaluator[] in) {
    return frame -> {
      Object value = in[0].value(frame);
      boolean unknown = false;
      for (int i = 1; i < in.length; i++) {
        Boolean same = equal(value, in[i].value(frame));
        if (same == null) {
          unknown = true;
        } else if (same) {
          return true;
        }
      }
      return unknown ? null : false;
    };
  }

  static ExprEvaluator searchedCase(ExprEvaluator[] in) {
    return frame -> {
      for (int i = 0; i < in.length - 1; i += 2) {
        if (in[i].holds(frame)) {
          return in[i + 1].value(frame);
        }
      }
      return in[in.length - 1].value(frame);
    };
  }

  static ExprEvaluator simpleCase(ExprEvaluator[] in) {
    return frame -> {
      Object value = in[0].value(frame);
      for (int i = 1; i < in.length - 1; i += 2) {
        if (Objects.equals(equal(value, in[i].value(frame)), true)) {
          return in[i + 1].value(frame);
        }
      }
      return in[in.length - 1].value(frame);
    };
  }

  static ExprEvaluator coalesce(ExprEvaluator[] in) {
    return frame -> {
      for (ExprEvaluator each : in) {
        Object value = each.value(frame);
        if (value != null) {
          return value;
        }
      }
      return null;
    };
  }

  static ExprEvaluator nullIf(ExprEvaluator kept, ExprEvaluator unwanted) {
    return frame -> {
      Object value = kept.value(frame);
      return Objects.equals(equal(value, unwanted.value(frame)), true) ? null : value;
    };
  }

  /** LEAST and GREATEST, which skip NULLs. */
  static ExprEvaluator extreme(ExprEvaluator[] in, int direction) {
    return frame -> {
      Object best = null;
      for (ExprEvaluator each : in) {
        Object value = each.value(frame);
        if (best == null
            || (value != null
                && comparable(value, best)
                && DplValueConverter.compare(value, best) * direction > 0)) {
          best = value;
        }
      }
      return best;
    };
  }

  private static @Nullable Boolean below(@Nullable Object a, @Nullable Object b, boolean orEqual) {
    int limit = orEqual ? 1 : 0;
    return (a != null && b != null && comparable(a, b))
        ? DplValueConverter.compare(a, b) < limit
        : null;
  }

  private static boolean comparable(Object a, Object b) {
    return a instanceof Comparable<?> && a.getClass().equals(b.getClass());
  }
}
