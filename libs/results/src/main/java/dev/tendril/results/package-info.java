/**
 * Sends the rows of a query or a view as a CSV, GeoJSON or Parquet file. Start at {@code
 * ResultFileSender}.
 */
@NullMarked
package dev.tendril.results;

import org.jspecify.annotations.NullMarked;
