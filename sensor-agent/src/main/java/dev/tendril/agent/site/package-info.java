/** The agent's membership of its site: its certificate, and the charter that it keeps. */
@NullMarked
package dev.tendril.agent.site;

import org.jspecify.annotations.NullMarked;
