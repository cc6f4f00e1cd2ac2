/** Runs the queries over READING that the hub uploads. */
@NullMarked
package dev.tendril.agent.tasks;

import org.jspecify.annotations.NullMarked;
