/** Moves the readings that version 0.1.0 stored, a row each, into Parquet files. */
@NullMarked
package dev.tendril.lifelog.migration;

import org.jspecify.annotations.NullMarked;
