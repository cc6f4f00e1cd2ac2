/**
 * Benchmarks of alerts on a whole hub, through its gateway, with its default durability and keys.
 */
@NullMarked
package dev.tendril.bench.hub;

import org.jspecify.annotations.NullMarked;
