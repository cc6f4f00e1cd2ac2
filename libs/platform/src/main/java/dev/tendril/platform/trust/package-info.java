/** What the services' shared secret signs. */
@NullMarked
package dev.tendril.platform.trust;

import org.jspecify.annotations.NullMarked;
