/** Lets agents keep to themselves the readings that no standing query needs. */
@NullMarked
package dev.tendril.dpl.pushdown;

import org.jspecify.annotations.NullMarked;
