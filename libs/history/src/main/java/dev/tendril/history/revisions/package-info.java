/** Tells other services which readings and items have been corrected, erased or restored. */
@NullMarked
package dev.tendril.history.revisions;

import org.jspecify.annotations.NullMarked;
