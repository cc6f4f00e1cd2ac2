/** Queues executions of services, runs them, and reports to the return field. */
@NullMarked
package dev.tendril.query.executions;

import org.jspecify.annotations.NullMarked;
