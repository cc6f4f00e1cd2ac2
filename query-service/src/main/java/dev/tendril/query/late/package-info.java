/** Finds what readings that arrived after newer ones would have shown a subscriber. */
@NullMarked
package dev.tendril.query.late;

import org.jspecify.annotations.NullMarked;
