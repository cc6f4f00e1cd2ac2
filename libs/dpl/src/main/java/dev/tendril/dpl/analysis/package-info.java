/** Resolves the names of a syntax tree and checks its types, which gives a plan. */
@NullMarked
package dev.tendril.dpl.analysis;

import org.jspecify.annotations.NullMarked;
