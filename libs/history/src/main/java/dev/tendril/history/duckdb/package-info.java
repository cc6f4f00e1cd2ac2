/**
 * Runs SQL in an embedded DuckDB that is limited in memory and time, and confined to one folder.
 */
@NullMarked
package dev.tendril.history.duckdb;

import org.jspecify.annotations.NullMarked;
