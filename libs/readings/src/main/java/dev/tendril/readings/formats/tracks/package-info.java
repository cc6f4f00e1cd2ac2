/** Files of recorded positions. */
@NullMarked
package dev.tendril.readings.formats.tracks;

import org.jspecify.annotations.NullMarked;
