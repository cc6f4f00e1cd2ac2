/** Removing a subject physically, here and in the other services. */
@NullMarked
package dev.tendril.lifelog.purge;

import org.jspecify.annotations.NullMarked;
