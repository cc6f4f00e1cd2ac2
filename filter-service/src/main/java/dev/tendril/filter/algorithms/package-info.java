/** The versions of each source's algorithm. */
@NullMarked
package dev.tendril.filter.algorithms;

import org.jspecify.annotations.NullMarked;
