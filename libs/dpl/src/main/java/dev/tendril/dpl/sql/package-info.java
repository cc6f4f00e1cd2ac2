/** Runs a plan once, as PostgreSQL over the lifelog's published views. */
@NullMarked
package dev.tendril.dpl.sql;

import org.jspecify.annotations.NullMarked;
