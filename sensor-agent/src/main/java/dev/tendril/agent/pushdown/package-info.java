/** Takes the hub's tasks, and keeps from the outbox the readings that none of them wants. */
@NullMarked
package dev.tendril.agent.pushdown;

import org.jspecify.annotations.NullMarked;
