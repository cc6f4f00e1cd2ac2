/** Finds out whether a reading is already stored, by its key: subject, time and identity. */
@NullMarked
package dev.tendril.lifelog.duplicates;

import org.jspecify.annotations.NullMarked;
