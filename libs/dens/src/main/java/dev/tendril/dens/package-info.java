/**
 * One agent's replica of its site's subscriptions and inboxes, with clock, disk and network passed
 * in.
 */
@NullMarked
package dev.tendril.dens;

import org.jspecify.annotations.NullMarked;
