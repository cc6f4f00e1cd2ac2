/** One decoder for each format of upload. */
@NullMarked
package dev.tendril.readings.formats;

import org.jspecify.annotations.NullMarked;
