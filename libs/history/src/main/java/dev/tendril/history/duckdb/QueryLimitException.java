package dev.tendril.history.duckdb;

/** A user's query was stopped because it went past a limit. */
public final class QueryLimitException extends RuntimeException {
  public enum Limit {
    TIME,
    /** Memory, or the disk that stands in for it. */
    MEMORY
  }

  private final Limit limit;

  QueryLimitException(Limit limit) {
    super(limit == Limit.TIME ? "The query took too long." : "The query needs too much memory.");
    this.limit = limit;
  }

  public Limit limit() {
    return limit;
  }
}
