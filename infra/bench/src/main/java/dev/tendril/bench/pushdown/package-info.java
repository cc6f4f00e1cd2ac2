/**
 * A simulated site around the product's own planner, gate and engine, with pushdown and without.
 */
@NullMarked
package dev.tendril.bench.pushdown;

import org.jspecify.annotations.NullMarked;
