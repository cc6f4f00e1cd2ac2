/** Turns text into a syntax tree, within the limits of length and nesting. */
@NullMarked
package dev.tendril.dpl.syntax;

import org.jspecify.annotations.NullMarked;
