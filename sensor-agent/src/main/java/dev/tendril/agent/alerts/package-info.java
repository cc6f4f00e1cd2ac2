/** The hub's subscription calls, served from the site's replicated state. */
@NullMarked
package dev.tendril.agent.alerts;

import org.jspecify.annotations.NullMarked;
