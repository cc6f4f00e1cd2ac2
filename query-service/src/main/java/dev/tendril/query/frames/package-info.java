/** Gives agents their uploaded tasks, and has them search their archives of frames. */
@NullMarked
package dev.tendril.query.frames;

import org.jspecify.annotations.NullMarked;
