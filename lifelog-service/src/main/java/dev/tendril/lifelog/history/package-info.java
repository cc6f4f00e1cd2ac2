/** Changing what is stored: corrections, erasures, restorations and retention. */
@NullMarked
package dev.tendril.lifelog.history;

import org.jspecify.annotations.NullMarked;
