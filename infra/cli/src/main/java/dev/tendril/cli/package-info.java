/** The client commands of {@code tendril}, which use the public API alone. */
@NullMarked
package dev.tendril.cli;

import org.jspecify.annotations.NullMarked;
