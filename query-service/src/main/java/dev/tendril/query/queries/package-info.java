/**
 * Runs and explains one-off queries, within the caller's grants and the limits of time and size.
 */
@NullMarked
package dev.tendril.query.queries;

import org.jspecify.annotations.NullMarked;
