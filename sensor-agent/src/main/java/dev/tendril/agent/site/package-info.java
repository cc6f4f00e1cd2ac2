/** The agent's certificate, and its copy of the site's configuration (the charter). */
@NullMarked
package dev.tendril.agent.site;

import org.jspecify.annotations.NullMarked;
