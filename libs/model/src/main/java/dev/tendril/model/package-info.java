/** Values that every part of Tendril shares. Times have microsecond precision, as in PostgreSQL. */
@NullMarked
package dev.tendril.model;

import org.jspecify.annotations.NullMarked;
