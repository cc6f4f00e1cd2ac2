/** Fetches what DPL's VIEW and EPISODES read, from view-service and notification-service. */
@NullMarked
package dev.tendril.query.relations;

import org.jspecify.annotations.NullMarked;
