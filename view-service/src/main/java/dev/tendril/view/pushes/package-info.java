/** Pushes a view's changed rows to its webhook. */
@NullMarked
package dev.tendril.view.pushes;

import org.jspecify.annotations.NullMarked;
