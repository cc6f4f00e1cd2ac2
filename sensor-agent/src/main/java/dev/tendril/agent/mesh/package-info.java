/**
 * The agent's replica of its site's subscriptions: its tables, its peers and its merge with the
 * hub.
 */
@NullMarked
package dev.tendril.agent.mesh;

import org.jspecify.annotations.NullMarked;
