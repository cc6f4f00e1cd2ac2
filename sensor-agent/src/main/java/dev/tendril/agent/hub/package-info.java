/** The agent's calls to its hub. */
@NullMarked
package dev.tendril.agent.hub;

import org.jspecify.annotations.NullMarked;
