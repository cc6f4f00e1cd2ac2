/** Permanently deletes a subject's data, in this service and in the others. */
@NullMarked
package dev.tendril.lifelog.purge;

import org.jspecify.annotations.NullMarked;
