/** Keeps readings on disk until the hub has them, and sends them in order. */
@NullMarked
package dev.tendril.agent.outbox;

import org.jspecify.annotations.NullMarked;
