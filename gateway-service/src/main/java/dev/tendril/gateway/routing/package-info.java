/** Which service answers a call, and getting the call there. */
@NullMarked
package dev.tendril.gateway.routing;

import org.jspecify.annotations.NullMarked;
