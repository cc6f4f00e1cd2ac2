/** Compiles and runs queries, once or standing. */
@NullMarked
package dev.tendril.query;

import org.jspecify.annotations.NullMarked;
