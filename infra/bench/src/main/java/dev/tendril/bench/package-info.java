/** The bench command, and what every benchmark reports. */
@NullMarked
package dev.tendril.bench;

import org.jspecify.annotations.NullMarked;
