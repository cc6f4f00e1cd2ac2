/** Who is covered by a service, and when each was last heard. */
@NullMarked
package dev.tendril.notification.coverage;

import org.jspecify.annotations.NullMarked;
