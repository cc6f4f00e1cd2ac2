/** Reading the lifelog from outside: snapshots, and the change log that follows each. */
@NullMarked
package dev.tendril.platform.changes;

import org.jspecify.annotations.NullMarked;
