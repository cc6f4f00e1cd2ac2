/** The way of readings from any input, through the stages, into the outbox. */
@NullMarked
package dev.tendril.agent.pipeline;

import org.jspecify.annotations.NullMarked;
