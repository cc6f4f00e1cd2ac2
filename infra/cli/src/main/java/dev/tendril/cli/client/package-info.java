/** Calls a hub over HTTP. */
@NullMarked
package dev.tendril.cli.client;

import org.jspecify.annotations.NullMarked;
