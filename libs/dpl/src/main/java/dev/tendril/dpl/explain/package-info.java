/** Draws a plan for people. */
@NullMarked
package dev.tendril.dpl.explain;

import org.jspecify.annotations.NullMarked;
