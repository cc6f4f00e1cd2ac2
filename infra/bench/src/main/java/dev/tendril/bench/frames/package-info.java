/** What a second task on a camera costs, when it shares its steps with the first. */
@NullMarked
package dev.tendril.bench.frames;

import org.jspecify.annotations.NullMarked;
