/** An agent in a small heap, under a hundred watchdogs. */
@NullMarked
package dev.tendril.bench.agent;

import org.jspecify.annotations.NullMarked;
