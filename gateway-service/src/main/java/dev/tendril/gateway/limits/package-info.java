/** How often, how much at once and how large each key may call. */
@NullMarked
package dev.tendril.gateway.limits;

import org.jspecify.annotations.NullMarked;
