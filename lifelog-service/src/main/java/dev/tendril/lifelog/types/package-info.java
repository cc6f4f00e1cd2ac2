/** Declaring types. */
@NullMarked
package dev.tendril.lifelog.types;

import org.jspecify.annotations.NullMarked;
