/** Serves the console and the worker's page, and keeps their one setting, the tile server. */
@NullMarked
package dev.tendril.gateway.console;

import org.jspecify.annotations.NullMarked;
