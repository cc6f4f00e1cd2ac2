/**
 * Writes, lists and reads segments: unchanging Parquet files that each hold readings of one type.
 */
@NullMarked
package dev.tendril.history.segments;

import org.jspecify.annotations.NullMarked;
