/** Evaluates a plan's expressions in memory, to the same answers as the SQL back end. */
@NullMarked
package dev.tendril.dpl.eval;

import org.jspecify.annotations.NullMarked;
