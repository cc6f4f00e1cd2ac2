/** Traces each upload or other asynchronous job, and exports it over OTLP if that is configured. */
@NullMarked
package dev.tendril.platform.tracing;

import org.jspecify.annotations.NullMarked;
