/** Holds subscriptions, stores and delivers notifications. */
@NullMarked
package dev.tendril.notification;

import org.jspecify.annotations.NullMarked;
