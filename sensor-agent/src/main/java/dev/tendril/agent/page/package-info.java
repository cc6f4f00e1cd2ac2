/** Serves the site workers' alert page, so that it opens while the hub is out of reach. */
@NullMarked
package dev.tendril.agent.page;

import org.jspecify.annotations.NullMarked;
