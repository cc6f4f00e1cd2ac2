/** The agent's SQLite file. */
@NullMarked
package dev.tendril.agent.store;

import org.jspecify.annotations.NullMarked;
