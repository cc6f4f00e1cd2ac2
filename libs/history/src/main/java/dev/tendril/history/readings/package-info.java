/** Reads stored readings as one whole, wherever each is held, as objects or as tables for SQL. */
@NullMarked
package dev.tendril.history.readings;

import org.jspecify.annotations.NullMarked;
