/** Reads the subject types, with the items that each has declared or seen. */
@NullMarked
package dev.tendril.history.types;

import org.jspecify.annotations.NullMarked;
