/** Reads and follows the change log, which has one numbered row for each commit. */
@NullMarked
package dev.tendril.history.log;

import org.jspecify.annotations.NullMarked;
