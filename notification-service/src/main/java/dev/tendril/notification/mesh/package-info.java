/** The hub's replica of each site, which agents merge with, and its two-way tie to the inboxes. */
@NullMarked
package dev.tendril.notification.mesh;

import org.jspecify.annotations.NullMarked;
