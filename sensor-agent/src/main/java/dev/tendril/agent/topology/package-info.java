/** Tells the hub of this agent and its sensors. */
@NullMarked
package dev.tendril.agent.topology;

import org.jspecify.annotations.NullMarked;
