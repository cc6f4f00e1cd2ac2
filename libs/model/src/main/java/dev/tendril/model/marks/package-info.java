/** What agents say about the readings that they relay, and about those that they keep. */
@NullMarked
package dev.tendril.model.marks;

import org.jspecify.annotations.NullMarked;
