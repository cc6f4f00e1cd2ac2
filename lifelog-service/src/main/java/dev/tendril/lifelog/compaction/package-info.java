/**
 * Moves readings from the change log into Parquet files (segments), and merges and rewrites them.
 */
@NullMarked
package dev.tendril.lifelog.compaction;

import org.jspecify.annotations.NullMarked;
