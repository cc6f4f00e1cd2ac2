/** Keeps each view's stored groups in step with the change log. */
@NullMarked
package dev.tendril.view.upkeep;

import org.jspecify.annotations.NullMarked;
