/** The stored notifications: how they come in, and how they leave. */
@NullMarked
package dev.tendril.notification.inbox;

import org.jspecify.annotations.NullMarked;
