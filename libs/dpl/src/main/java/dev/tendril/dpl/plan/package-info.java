/** The typed plan that every back end runs: immutable records, equal when they mean the same. */
@NullMarked
package dev.tendril.dpl.plan;

import org.jspecify.annotations.NullMarked;
