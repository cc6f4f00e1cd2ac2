/** The dead letters of all services, as one list. */
@NullMarked
package dev.tendril.gateway.deadletters;

import org.jspecify.annotations.NullMarked;
