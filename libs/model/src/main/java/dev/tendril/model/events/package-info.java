/** What the services tell each other. These outlive an upgrade in queues and in the change log. */
@NullMarked
package dev.tendril.model.events;

import org.jspecify.annotations.NullMarked;
