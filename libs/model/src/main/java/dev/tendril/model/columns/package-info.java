/** A batch of readings as compact bytes, which services pass on whole and read by column. */
@NullMarked
package dev.tendril.model.columns;

import org.jspecify.annotations.NullMarked;
