/** Rejected readings, kept until they are replayed, deleted or purged. */
@NullMarked
package dev.tendril.filter.quarantine;

import org.jspecify.annotations.NullMarked;
