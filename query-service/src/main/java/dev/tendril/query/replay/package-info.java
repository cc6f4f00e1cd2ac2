/** Runs stored readings through the engine of standing queries, as if they were coming live. */
@NullMarked
package dev.tendril.query.replay;

import org.jspecify.annotations.NullMarked;
