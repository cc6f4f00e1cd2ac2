/** How a service starts, and the small parts that all seven use. */
@NullMarked
package dev.tendril.platform;

import org.jspecify.annotations.NullMarked;
