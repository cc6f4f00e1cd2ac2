/**
 * The incremental engine for standing queries. It reads no clock and does no I/O: what it says
 * follows from the changes it is given, so the hub and agents can run the same code.
 */
@NullMarked
package dev.tendril.dpl.standing;

import org.jspecify.annotations.NullMarked;
