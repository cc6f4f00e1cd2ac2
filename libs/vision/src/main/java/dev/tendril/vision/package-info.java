/** Pictures, and motion between two of them. */
@NullMarked
package dev.tendril.vision;

import org.jspecify.annotations.NullMarked;
