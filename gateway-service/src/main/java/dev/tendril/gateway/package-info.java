/** The only public port. */
@NullMarked
package dev.tendril.gateway;

import org.jspecify.annotations.NullMarked;
