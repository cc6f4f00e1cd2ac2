/** Workers and cranes on the move: the standing engine against Esper. */
@NullMarked
package dev.tendril.bench.proximity;

import org.jspecify.annotations.NullMarked;
