/** Starts, supervises and stops a hub on one machine. */
@NullMarked
package dev.tendril.standalone;

import org.jspecify.annotations.NullMarked;
