/** The clock of the standing queries, which runs only while the hub is keeping up. */
@NullMarked
package dev.tendril.lifelog.ticks;

import org.jspecify.annotations.NullMarked;
