/** Runs each source's algorithm, on any number of instances. */
@NullMarked
package dev.tendril.filter;

import org.jspecify.annotations.NullMarked;
