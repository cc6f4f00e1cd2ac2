/** Starts the databases that Tendril is measured against, on loopback. */
@NullMarked
package dev.tendril.bench.peers;

import org.jspecify.annotations.NullMarked;
