/** What all benchmarks share: a result, the measured process, and a client to call it. */
@NullMarked
package dev.tendril.bench.harness;

import org.jspecify.annotations.NullMarked;
