/** The conventions of the public API: problems, pages and checked bodies. */
@NullMarked
package dev.tendril.api;

import org.jspecify.annotations.NullMarked;
