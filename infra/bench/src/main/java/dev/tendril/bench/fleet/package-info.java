/** Benchmarks of storing and querying the readings of a simulated fleet of vans. */
@NullMarked
package dev.tendril.bench.fleet;

import org.jspecify.annotations.NullMarked;
