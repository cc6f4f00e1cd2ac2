/** Enrols a site's agents, and tells them what they need in order to serve it with no hub. */
@NullMarked
package dev.tendril.gateway.sites;

import org.jspecify.annotations.NullMarked;
