/** Keeps what a service holds for its users within the heap. */
@NullMarked
package dev.tendril.platform.memory;

import org.jspecify.annotations.NullMarked;
