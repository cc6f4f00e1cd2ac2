/** Runs standing queries where the readings come in, and decides which node speaks for a row. */
@NullMarked
package dev.tendril.agent.watchdogs;

import org.jspecify.annotations.NullMarked;
