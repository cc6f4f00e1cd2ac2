package dev.tendril.history.duckdb;

/** A user's query was stopped because it went past a limit. */
public final class QueryLimitException extends RuntimeException {
  public enum Limit {
    TIME,
    /** Memory, or the disk that stands in for it. */
    MEMORY,
    /** It needs more memory than it can have beside another query, and may succeed alone. */
    MEMORY_IN_USE
  }

  private final Limit limit;

  public QueryLimitException(Limit limit) {
    super(limit == Limit.TIME ? "The query took too long." : "The query needs too much memory.");
    this.limit = limit;
  }

  public Limit limit() {
    return limit;
  }
}
