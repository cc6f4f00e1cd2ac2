/** CSV as people save it. */
@NullMarked
package dev.tendril.readings.formats.csv;

import org.jspecify.annotations.NullMarked;
