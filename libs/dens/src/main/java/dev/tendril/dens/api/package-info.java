/** The subscription calls as clients see them, the same at the hub and at agents. */
@NullMarked
package dev.tendril.dens.api;

import org.jspecify.annotations.NullMarked;
