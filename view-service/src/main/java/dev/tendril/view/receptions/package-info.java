/** The return field: what became of each piece of asynchronous work. */
@NullMarked
package dev.tendril.view.receptions;

import org.jspecify.annotations.NullMarked;
