package dev.tendril.dpl.sql;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The limit on the size of a query's result. An oversized one is refused, never truncated. */
public final class ResultSizeLimit {
  /** A queued query's result is sent as one broker message, and RabbitMQ's limit is 16 MiB. */
  public static final int MOST_BYTES = 12_000_000;

  private ResultSizeLimit() {}

  /** Throws a 422 if a result has grown too large. */
  public static void check(long bytes) {
    if (bytes > MOST_BYTES) {
      throw exceeded("12 MB");
    }
  }

  public static ApiException exceeded(String limit) {
    return new ApiException(
        422,
        "The result has more than %s. Add LIMIT or GROUP BY, or use an export.".formatted(limit));
  }

  /**
   * Makes a plan's SELECT add up the length of the texts that it returns. DuckDB copies thousands
   * of rows outside its memory limit before a caller sees any, and each may hold a megabyte.
   */
  static String guard(String select, QueryPlan plan, SqlJavaCallbacks engine) {
    List<String> lengths = new ArrayList<>();
    int column = 1;
    for (QueryPlan.Output output : plan.outputs()) {
      if (mayBeLong(output.value(), plan)) {
        lengths.add("strlen(#%d)".formatted(column));
      }
      column += output.value().type() == DplType.POINT ? 2 : 1;
    }
    if (lengths.isEmpty()) {
      return select;
    }
    AtomicLong total = new AtomicLong();
    String counter =
        engine.sql(
            "list_sum([%s])::DOUBLE".formatted(String.join(", ", lengths)),
            DplType.NUMBER,
            DplType.BOOLEAN,
            bytes -> {
              check(total.addAndGet(((Double) bytes).longValue()));
              return true;
            });
    return "SELECT *, %s\nFROM (%s)".formatted(counter, select);
  }

  private static boolean mayBeLong(Expr value, QueryPlan plan) {
    QueryPlan.Grouping grouping = plan.grouping();
    if (grouping != null && value instanceof Expr.GroupKey key) {
      return mayBeLong(grouping.keys().get(key.index()), plan);
    }
    boolean id =
        value instanceof Expr.Column column
            && plan.field(column).origin() == PlanRelation.FieldOrigin.ID;
    return !id && (value.type() == DplType.TEXT || value.type() == DplType.JSON);
  }
}
