/** The agent's one YAML file, with the command line's flags laid over it. */
@NullMarked
package dev.tendril.agent.config;

import org.jspecify.annotations.NullMarked;
