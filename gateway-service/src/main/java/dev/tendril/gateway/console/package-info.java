/** Serves the admin console and site workers' alert page, and stores the map's tile server. */
@NullMarked
package dev.tendril.gateway.console;

import org.jspecify.annotations.NullMarked;
