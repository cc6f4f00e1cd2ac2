/** The HTTP side of the six services behind the gateway: who may call, and how errors read. */
@NullMarked
package dev.tendril.web;

import org.jspecify.annotations.NullMarked;
