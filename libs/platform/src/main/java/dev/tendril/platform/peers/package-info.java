/** How the instances of the services find and call each other. */
@NullMarked
package dev.tendril.platform.peers;

import org.jspecify.annotations.NullMarked;
