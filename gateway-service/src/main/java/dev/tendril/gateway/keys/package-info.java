/** Keys: making them, checking them, and ending them. */
@NullMarked
package dev.tendril.gateway.keys;

import org.jspecify.annotations.NullMarked;
