/** Receives the hub's filters and queries, and withholds the readings that none of them needs. */
@NullMarked
package dev.tendril.agent.pushdown;

import org.jspecify.annotations.NullMarked;
