/** Lets other services read the lifelog: a snapshot first, then the change log from there on. */
@NullMarked
package dev.tendril.history.log;

import org.jspecify.annotations.NullMarked;
