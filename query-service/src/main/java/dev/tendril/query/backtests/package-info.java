/** Queues backtests, which try a standing query on stored readings, and reports their results. */
@NullMarked
package dev.tendril.query.backtests;

import org.jspecify.annotations.NullMarked;
