/** Runs the gateway's filters on each request, with as few reactive operators as possible. */
@NullMarked
package dev.tendril.gateway.chain;

import org.jspecify.annotations.NullMarked;
