/** Who is subscribed to what, and keeping the watchdogs in step with that. */
@NullMarked
package dev.tendril.notification.subscriptions;

import org.jspecify.annotations.NullMarked;
