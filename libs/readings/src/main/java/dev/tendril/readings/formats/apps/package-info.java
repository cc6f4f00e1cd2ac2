/** What tracking apps send. */
@NullMarked
package dev.tendril.readings.formats.apps;

import org.jspecify.annotations.NullMarked;
