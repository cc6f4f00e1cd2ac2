package dev.tendril.history.duckdb;

import java.time.Duration;

/** The moment at which a user's query must stop, whatever step it has reached. */
public final class QueryDeadline {
  /** For Tendril's own reads, which take as long as they need. */
  public static final QueryDeadline NONE = new QueryDeadline(Duration.ofDays(36_500));

  private final long end;

  /** The time starts now. */
  public QueryDeadline(Duration limit) {
    end = System.nanoTime() + limit.toNanos();
  }

  public long nanosLeft() {
    return end - System.nanoTime();
  }

  /** Throws {@link QueryLimitException} if the time is up. */
  public void check() {
    if (nanosLeft() <= 0) {
      throw new QueryLimitException(QueryLimitException.Limit.TIME);
    }
  }
}
