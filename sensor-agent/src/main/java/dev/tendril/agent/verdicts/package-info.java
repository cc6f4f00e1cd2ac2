/** Combines the agents' and the hub's answers into one verdict: warning, unknown or clear. */
@NullMarked
package dev.tendril.agent.verdicts;

import org.jspecify.annotations.NullMarked;
