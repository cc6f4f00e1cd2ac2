/** What the gateway knows of the services behind it. */
@NullMarked
package dev.tendril.gateway.instances;

import org.jspecify.annotations.NullMarked;
