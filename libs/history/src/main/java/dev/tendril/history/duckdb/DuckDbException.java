package dev.tendril.history.duckdb;

/** DuckDB refused a statement, or failed while running it. */
public final class DuckDbException extends RuntimeException {
  /** Takes no cause: an SQLException without an SQLSTATE would be taken for an outage. */
  DuckDbException(String message) {
    super(message);
  }
}
