/** Finds stops, trips and visits in one subject's positions, which come in time order. */
@NullMarked
package dev.tendril.dpl.movement;

import org.jspecify.annotations.NullMarked;
