/** Holds clients' event streams and long polls, over one link to each notification-service. */
@NullMarked
package dev.tendril.gateway.inboxes;

import org.jspecify.annotations.NullMarked;
