/** The record of every notification, for an inspector. */
@NullMarked
package dev.tendril.notification.record;

import org.jspecify.annotations.NullMarked;
