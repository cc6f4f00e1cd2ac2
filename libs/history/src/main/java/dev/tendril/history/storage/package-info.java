/** Stores the bytes of segments (Parquet files of readings), and caches them on local disk. */
@NullMarked
package dev.tendril.history.storage;

import org.jspecify.annotations.NullMarked;
