/** Compiles a plan to DuckDB's SQL, and runs it once on a snapshot of the lifelog. */
@NullMarked
package dev.tendril.dpl.sql;

import org.jspecify.annotations.NullMarked;
